package io.tidegate.benchmarks.trial;

import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;

/**
 * Cuts a measurement into turns. The machine's speed changes within seconds, so contenders that are compared take short
 * turns one after another, and are stopped in between. For the near end's main thread.
 */
public final class Turns {
    /** The line by which a near end asks for a turn. A byte on its input grants one. */
    public static final String REQUEST = "turn?";

    private static final int COUNT = 6;

    /** The warm-up starts and stops this often, so that the compiler has seen that happen before it is timed. */
    private static final int WARM_UP_STEPS = 20;

    /** Does the trial's work for a while, and leaves nothing in flight. */
    @FunctionalInterface
    public interface Step {
        void runFor(Duration time) throws Exception;
    }

    private Turns() {}

    public static void warmUp(Trial trial, Step step) throws Exception {
        for (int i = 0; i < WARM_UP_STEPS; i++) {
            step.runFor(trial.warmUp().dividedBy(WARM_UP_STEPS));
        }
    }

    /** Returns the nanoseconds that the turns took. */
    public static long measure(Trial trial, Step step) throws Exception {
        long nanos = 0;
        for (int i = 0; i < COUNT; i++) {
            await();
            long start = System.nanoTime();
            step.runFor(trial.measured().dividedBy(COUNT));
            nanos += System.nanoTime() - start;
        }
        await(); // so that closing down disturbs nobody's last turn
        return nanos;
    }

    private static void await() throws IOException {
        System.out.println(REQUEST);
        if (System.in.read() < 0) {
            throw new EOFException("the benchmark has stopped");
        }
    }
}
