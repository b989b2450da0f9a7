package io.tidegate.fabric.ring;

import java.util.function.LongSupplier;

/**
 * Lets a ring's reader fall a little behind a one-way stream. It belongs to the loop.
 *
 * <p>A reader that keeps up with the writer polls the very cache line that is being written, and each frame then costs
 * both of them a transfer of that line. Frames that come singly, or that are answered, are never delayed.
 */
public final class ReaderBackoff {
    private static final int UNANSWERED_FRAMES = 8;
    private static final long PAUSE_NANOS = 5_000;

    private static final long NAP_NANOS = 100_000;

    private final LongSupplier written;
    private long writtenBefore;
    private int unanswered;
    private boolean pausing;
    private long resumeAt = System.nanoTime() - NAP_NANOS;

    /** {@code written} is a number that changes when this end writes to the same peer. */
    public ReaderBackoff(LongSupplier written) {
        this.written = written;
    }

    /** Returns whether the ring should be left alone for now. */
    public boolean isPausing() {
        if (pausing && System.nanoTime() - resumeAt >= 0) {
            pausing = false;
        }
        return pausing;
    }

    /**
     * Returns how long a loop that will not spin should nap without asking for the doorbell, or 0. During a stream the
     * writer would have to ring at once, which costs it as much as a hundred frames.
     */
    public long napNanos() {
        return written.getAsLong() == writtenBefore ? Math.max(0, resumeAt + NAP_NANOS - System.nanoTime()) : 0;
    }

    /** The reader has taken so many frames, and there were no more. */
    public void caughtUp(int frames) {
        long now = written.getAsLong();
        unanswered = now == writtenBefore ? Math.min(unanswered + frames, UNANSWERED_FRAMES) : 0;
        writtenBefore = now;
        if (frames > 1 && unanswered == UNANSWERED_FRAMES) {
            pausing = true;
            resumeAt = System.nanoTime() + PAUSE_NANOS;
        }
    }
}
