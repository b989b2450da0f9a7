package io.tidegate.fabric.ring;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/**
 * A shared word in which a sleeper names the position at which it wants to be woken, or zero. Thread-safe.
 *
 * <p>The sleeper sets it, fences and looks again; the waker publishes its progress, fences and looks here. So at least
 * one of them sees the other, and no wake-up is lost.
 */
final class WakePosition {
    private final ByteBuffer memory;
    private final int index;

    WakePosition(ByteBuffer memory, int index) {
        this.memory = memory;
        this.index = index;
    }

    /** Look again for progress after this, before sleeping. */
    void set(long position) {
        Ring.WORD.setOpaque(memory, index, position);
        VarHandle.fullFence();
    }

    void clear() {
        Ring.WORD.setOpaque(memory, index, 0L);
    }

    /** Returns whether the sleeper must be woken, now that this position is published: true once for each sleep. */
    boolean goesOff(long position) {
        VarHandle.fullFence();
        long wanted = (long) Ring.WORD.getOpaque(memory, index);
        return wanted != 0 && position >= wanted && (boolean) Ring.WORD.compareAndSet(memory, index, wanted, 0L);
    }
}
