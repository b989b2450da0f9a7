package io.tidegate.benchmarks.windows;

/** A period that ends with its window. Times are nanoseconds since the epoch. */
record Timetable(long period, long opens) {
    /** The job's rhythm: a foreground phase, then a window. */
    static final Timetable JOB = new Timetable(200 * Cycle.MILLI, 80 * Cycle.MILLI);

    static final Timetable LONG_LINK = new Timetable(400 * Cycle.MILLI, 200 * Cycle.MILLI);

    String settings() {
        return "pull.period=" + period / Cycle.MILLI + "ms, pull.windows=" + opens / Cycle.MILLI + "ms.."
                + period / Cycle.MILLI + "ms";
    }

    long window() {
        return period - opens;
    }

    long nextPeriod(long time) {
        return (time / period + 1) * period;
    }

    /** Tells whether all of an interval lies in one window. */
    boolean inOneWindow(long from, long to) {
        return from % period >= opens && to <= nextPeriod(from);
    }
}
