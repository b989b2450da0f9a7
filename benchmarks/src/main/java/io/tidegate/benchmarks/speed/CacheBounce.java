package io.tidegate.benchmarks.speed;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Times a cache line's trip between two spinning threads. In a guest that depends on where the host has put the two
 * CPUs just now, and every figure of shared memory depends on it.
 */
final class CacheBounce {
    private static final int BATCHES = 21;
    private static final int TRIPS = 200;
    private static final long LONGEST_NANOS = 50_000_000;

    /** The word in the middle is the only one of its cache line that is used. */
    private static final int WORD = 16;

    private final AtomicLongArray line = new AtomicLongArray(2 * WORD);
    private final long deadline = System.nanoTime() + LONGEST_NANOS;

    private CacheBounce() {}

    /** Returns the median round trip in nanoseconds. Where the threads share a CPU, that is all the time they had. */
    static double measure() throws InterruptedException {
        var bounce = new CacheBounce();
        var echo = new Thread(() -> bounce.play(1, BATCHES * TRIPS));
        echo.start();
        double[] nanos = new double[BATCHES];
        for (int batch = 0; batch < BATCHES; batch++) {
            long start = System.nanoTime();
            boolean done = bounce.play(2L * batch * TRIPS, TRIPS);
            nanos[batch] = done ? (double) (System.nanoTime() - start) / TRIPS : LONGEST_NANOS;
        }
        echo.join();
        Arrays.sort(nanos);
        return nanos[BATCHES / 2];
    }

    /** Answers every other number from the first, and returns whether that was done in time. */
    private boolean play(long first, int trips) {
        for (long mine = first; mine < first + 2L * trips; mine += 2) {
            for (int spins = 1; line.getAcquire(WORD) != mine; spins++) {
                if (spins % (1 << 16) == 0 && System.nanoTime() > deadline) {
                    return false;
                }
            }
            line.setRelease(WORD, mine + 1);
        }
        return true;
    }
}
