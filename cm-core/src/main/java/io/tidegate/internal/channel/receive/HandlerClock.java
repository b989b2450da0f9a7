package io.tidegate.internal.channel.receive;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Adds up the time during which a subscription's consumer has events in hand. It reads the clock for each spell of them,
 * and only once somebody has asked, so a program that takes no statistics pays nothing. Thread-safe.
 */
public final class HandlerClock {
    private static final long IDLE = 0;
    /** A spell that began before anybody had asked. */
    private static final long UNTIMED = 1;

    private final LongSupplier clock;
    private final AtomicLong total = new AtomicLong();
    private final AtomicLong since = new AtomicLong(IDLE);
    private volatile long firstAsked = IDLE;
    private long lastTold;

    HandlerClock(LongSupplier clock) {
        this.clock = clock;
    }

    /** Begins a spell, and returns what {@link #end} needs, which is never 0. */
    public long begin() {
        long start = firstAsked == IDLE ? UNTIMED : now();
        since.setOpaque(start);
        return start;
    }

    public void end(long start) {
        if (since.getOpaque() == start) {
            since.setOpaque(IDLE);
        }
        if (firstAsked != IDLE) {
            total.addAndGet(lengthOf(start));
        }
    }

    /** Returns the time so far, with that of a spell that is under way. It never falls. For the loop. */
    long nanos() {
        if (firstAsked == IDLE) {
            firstAsked = now();
        }
        long ended = total.get();
        long start = since.get();
        lastTold = Math.max(lastTold, ended + (start == IDLE ? 0 : lengthOf(start)));
        return lastTold;
    }

    private long lengthOf(long start) {
        return Math.max(0, now() - (start == UNTIMED ? firstAsked : start));
    }

    /** It is never one of the two marks. */
    private long now() {
        return clock.getAsLong() | 2;
    }
}
