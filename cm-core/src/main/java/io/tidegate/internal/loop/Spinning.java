package io.tidegate.internal.loop;

/**
 * Decides how long the loop's driver spins when it finds no work. It belongs to the loop.
 *
 * <p>A spinner soon starts to yield, in case the thread that it waits for needs its core. But where the cores are full,
 * a yield gives a whole time slice to another process, whereas a sleeper would be woken at once. So when yields keep
 * coming back late, spinning stops for a while.
 */
@SuppressWarnings("ThreadPriorityCheck") // yielding only saves time; nothing depends on it
final class Spinning {
    private static final long SPIN_NANOS = 100_000;
    private static final long YIELD_AFTER_NANOS = 3_000;
    private static final long LATE_YIELD_NANOS = 1_000_000;

    /** One late yield may be a collection or a compilation; another within this time means full cores. */
    private static final long CONTENTION_NANOS = 20_000_000;

    private static final long SHORTEST_PAUSE_NANOS = 10_000_000;
    private static final long LONGEST_PAUSE_NANOS = 320_000_000;

    private final Idle idle;
    private long pause = SHORTEST_PAUSE_NANOS;
    private long resumeAt = System.nanoTime() - CONTENTION_NANOS;

    Spinning(Idle idle) {
        this.idle = idle;
    }

    /** Returns whether to go on, at time {@code now}, after {@code idleNanos} without work. */
    boolean goesOn(long now, long idleNanos) {
        return idle == Idle.SPIN || (idle == Idle.ADAPTIVE && idleNanos < SPIN_NANOS && now - resumeAt >= 0);
    }

    /** Lets others run, if the spin has lasted. {@code now} has just been read. */
    void relax(long now, long idleNanos) {
        if (idleNanos < (idle == Idle.SPIN ? SPIN_NANOS : YIELD_AFTER_NANOS)) {
            return;
        }
        Thread.yield();
        long back = System.nanoTime();
        if (back - now > LATE_YIELD_NANOS) {
            boolean contended = now - resumeAt < CONTENTION_NANOS;
            resumeAt = back + (contended ? pause : 0);
            pause = contended ? Math.min(2 * pause, LONGEST_PAUSE_NANOS) : SHORTEST_PAUSE_NANOS;
        }
    }
}
