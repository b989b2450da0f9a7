package io.tidegate.cli.stream;

import java.util.concurrent.Executor;
import java.util.function.LongConsumer;

/**
 * Reports a count that may grow with every event: at once the first time, and then at most once a pause. The reports
 * add up to all that was counted. Thread-safe.
 */
final class Tally {
    private final Executor afterPause;
    private final LongConsumer report;
    private long unreported;
    private boolean pausing;

    Tally(Executor afterPause, LongConsumer report) {
        this.afterPause = afterPause;
        this.report = report;
    }

    synchronized void add(long count) {
        unreported += count;
        if (!pausing) {
            reportAndPause();
        }
    }

    /** Reports what is left, without waiting for the pause to end. */
    synchronized void flush() {
        if (unreported > 0) {
            report.accept(unreported);
            unreported = 0;
        }
    }

    private synchronized void reportAndPause() {
        pausing = unreported > 0;
        if (pausing) {
            flush();
            afterPause.execute(this::reportAndPause);
        }
    }
}
