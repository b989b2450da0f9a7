package io.tidegate.benchmarks.windows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** When the staged bytes crossed the link, by the kernel's counter of what the producer's interface has sent. */
record Crossings(String label, Timetable timetable, List<Reading> readings, double bytesPerOpenSecond) {
    private static final Path COUNTERS = Path.of("/proc/self/net/dev");
    private static final int SENT_BYTES_COLUMN = 8;
    private static final long PAUSE_NANOS = 200_000;
    private static final int WARM_UP_PERIODS = 6;

    /** The counter had this value at some time from {@code before} to {@code after}. */
    record Reading(long before, long after, long bytes) {}

    /** Stages in windows with no foreground, and reads the counter over whole periods. */
    static Crossings measure(OtherHost other, Transport transport, Timetable timetable, String device, int periods)
            throws IOException {
        try (var staging = new Producers(other, transport, ", " + timetable.settings(), 1, 12)) {
            staging.start();
            long start = timetable.nextPeriod(Cycle.now()) + WARM_UP_PERIODS * timetable.period();
            readUntil(start + timetable.opens() / 2, device);
            long before = staging.stagedBytes();
            List<Reading> readings = readUntil(start + timetable.opens() / 2 + periods * timetable.period(), device);
            long staged = staging.stagedBytes() - before;
            var crossings = new Crossings(
                    transport.label + (timetable.equals(Timetable.JOB) ? "" : ", far"),
                    timetable,
                    readings,
                    staged * 1e9 / ((double) periods * timetable.window()));
            if (staged == 0 || crossings.bytes() < staged - 2L * Staging.BLOCK) {
                throw new IllegalStateException(staged + " bytes were staged on " + transport.label + ", and "
                        + crossings.bytes() + " crossed " + device + ", so this does not measure staging");
            }
            return crossings;
        }
    }

    long bytes() {
        return readings.get(readings.size() - 1).bytes() - readings.get(0).bytes();
    }

    /** Returns a lower bound: bytes count as inside only between two readings that are both in the same window. */
    double shareInside() {
        long inside = 0;
        for (int i = 1; i < readings.size(); i++) {
            Reading from = readings.get(i - 1);
            Reading to = readings.get(i);
            if (timetable.inOneWindow(from.before(), to.after())) {
                inside += to.bytes() - from.bytes();
            }
        }
        return (double) inside / bytes();
    }

    static long sentBytes(List<String> counters, String device) {
        for (String line : counters) {
            String[] halves = line.split(":", 2);
            if (halves[0].strip().equals(device)) {
                return Long.parseLong(halves[1].strip().split(" +", -1)[SENT_BYTES_COLUMN]);
            }
        }
        throw new IllegalStateException(COUNTERS + " has no interface " + device);
    }

    private static List<Reading> readUntil(long end, String device) throws IOException {
        List<Reading> readings = new ArrayList<>();
        for (long before = Cycle.now(); before < end; before = Cycle.now()) {
            List<String> counters = Files.readAllLines(COUNTERS);
            readings.add(new Reading(before, Cycle.now(), sentBytes(counters, device)));
            LockSupport.parkNanos(PAUSE_NANOS);
        }
        return readings;
    }
}
