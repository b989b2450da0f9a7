package io.tidegate.fabric.ring;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Watches a full ring for its writer. It belongs to the writer's loop, but for {@link #await}, and is apart from the
 * writer so that a spinning loop reads no cache line that each commit writes.
 */
public final class RoomWatch {
    /** The one element that is used; the others keep it on cache lines of its own. */
    private static final int WANTED = 16;

    private final AtomicLongArray state = new AtomicLongArray(2 * WANTED);
    private final Ring ring;
    private final WakePosition alarm;

    private boolean asleep;

    /** Watches a ring. */
    public RoomWatch(Ring ring) {
        this.ring = ring;

        alarm = ring.writerAlarm();
    }

    /** Returns true, once, when there is room after a claim found none. */
    public boolean poll() {
        long wanted = state.get(WANTED);
        return wanted != 0 && ring.readPosition() >= wanted && state.compareAndSet(WANTED, wanted, 0);
    }

    /** Asks the reader for its doorbell if the writer waits, and returns whether the loop may sleep. */
    public boolean prepareToSleep() {
        long wanted = state.get(WANTED);
        if (wanted == 0) {
            return true;
        }
        asleep = true;
        alarm.set(wanted);
        return ring.readPosition() < wanted;
    }

    /** Withdraws the wish for a doorbell. */
    public void awake() {
        if (asleep) {
            asleep = false;
            alarm.clear();
        }
    }

    /** The writer waits until the reader has reached this position. From the writer. */
    void await(long position) {
        if (state.get(WANTED) != position) {
            state.set(WANTED, position);
        }
    }
}
