package io.tidegate.internal.loop;

import java.time.Duration;

/** The loop as protocol logic sees it: a clock, timers and jobs, and no thread. A simulation can stand in for it. */
public interface LoopScheduler {
    /** Returns the monotonic time in nanoseconds. From any thread. */
    long now();

    /** Returns a deadline on this clock. */
    default Deadline deadline(Duration timeout) {
        return new Deadline(timeout, this::now, now());
    }

    /** Makes a timer, which is not set yet. From any thread. */
    Timer timer(Runnable work);

    /** Has the loop run a job soon, and never inside this call. From any thread. */
    void schedule(Job job);

    /** As {@link #schedule}, for work that is done once. */
    default void execute(Runnable work) {
        schedule(new Job(work));
    }

    /** Makes sure that the loop takes another turn soon. From any thread. */
    void wake();

    /** Notes that an event has just moved, so that spinning for the next one is worth while. For the loop. */
    default void expectMore() {}

    /** Throws if the caller runs inside the loop, which must never wait. */
    default void checkMayWait(String what) {
        if (inLoop()) {
            throw new IllegalStateException(
                    what + " would have to wait, which an inline handler must not; use onEvent for this handler");
        }
    }

    /** Waits for a signal to move on from {@code seen}, and returns false if the deadline had passed. A simulation never waits. */
    default boolean await(Signal signal, long seen, Deadline deadline, boolean excused) {
        return false;
    }

    /** Returns whether the calling thread is running the loop. */
    boolean inLoop();
}
