package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.provider.Read;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Follows the reads of all of a port's lanes. Guarded by the port's lock, but for {@link #report}. */
final class ReadTracker {
    private final Queue<Runnable> ended = new ConcurrentLinkedQueue<>();
    private int inFlight;
    private long lastEndedAt = System.nanoTime() - SleepPolicy.LINGER;

    /** Counts the reads that the provider holds. */
    void count(int change) {
        inFlight += change;
    }

    boolean anyInFlight() {
        return inFlight > 0;
    }

    void sawCompletion() {
        lastEndedAt = System.nanoTime();
    }

    boolean completedLately(long now) {
        return now - lastEndedAt < SleepPolicy.LINGER;
    }

    /** Notes a read's end, for {@link #report}. */
    void finish(Read read, @Nullable String failure) {
        later(() -> read.complete(failure));
    }

    /** Notes what must be done outside the lock. */
    void later(Runnable report) {
        ended.add(report);
    }

    boolean anyToReport() {
        return !ended.isEmpty();
    }

    /** Reports the reads that have ended, and tells whether there were any. Outside the lock. */
    boolean report() {
        boolean any = false;
        for (Runnable report = ended.poll(); report != null; report = ended.poll()) {
            report.run();
            any = true;
        }
        return any;
    }
}
