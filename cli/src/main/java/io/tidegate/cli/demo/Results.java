package io.tidegate.cli.demo;

import io.tidegate.cli.trace.Trace;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongPredicate;

/**
 * What the demo measured, and the verdicts that follow from it.
 *
 * @param mayStart tells whether the schedule allows a chunk at an instant, without relying on the trace
 */
record Results(List<String> transports, Streamed streamed, Staged staged, Trace trace, LongPredicate mayStart) {
    /** The first part: how many readings were sent, how many came, and how many of those were the right one. */
    record Streamed(long sent, long received, long intact, long nanos) {
        double perSecond() {
            return received * 1e9 / Math.max(1, nanos);
        }
    }

    /** The second part: a label for each step that came, and how many of them were the right one. */
    record Staged(Map<Trace.Event, String> labels, int intact, long bytes) {}

    /** One claim, and whether the measurements bear it out. */
    record Verdict(String name, boolean ok, String text) {}

    /** Returns the rate over the time in which a chunk was in flight. */
    double pulledPerSecond() {
        return pulledBytes() * 1e9 / Math.max(1, trace.busyNanos());
    }

    List<Verdict> verdicts() {
        int steps = Workload.PRODUCERS * Workload.STEPS_EACH;
        long inside = trace.chunks().stream()
                .mapToLong(chunk -> chunk.span().start())
                .filter(mayStart)
                .filter(start -> trace.windows().stream().anyMatch(window -> window.holds(start)))
                .count();
        return List.of(
                new Verdict(
                        "events",
                        streamed.intact() == streamed.sent() && streamed.received() == streamed.intact(),
                        share(streamed.intact(), streamed.sent()) + " events arrived intact and in order"),
                new Verdict(
                        "checksums",
                        staged.intact() == steps && staged.labels().size() == steps,
                        share(staged.intact(), steps) + " blocks match their CRC-32C checksums"),
                new Verdict(
                        "windows",
                        inside == trace.chunks().size() && pulledBytes() >= staged.bytes(),
                        share(inside, trace.chunks().size()) + " chunks started inside a window"
                                + (pulledBytes() < staged.bytes() ? ", but the trace lacks some staged bytes" : "")));
    }

    boolean ok() {
        return verdicts().stream().allMatch(Verdict::ok);
    }

    private long pulledBytes() {
        return trace.chunks().stream().mapToLong(Trace.Chunk::bytes).sum();
    }

    private static String share(long part, long whole) {
        return String.format(Locale.ROOT, "%,d of %,d", part, whole);
    }
}
