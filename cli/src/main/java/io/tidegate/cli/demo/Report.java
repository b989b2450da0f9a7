package io.tidegate.cli.demo;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Output;
import io.tidegate.cli.demo.Results.Streamed;
import io.tidegate.cli.demo.Results.Verdict;
import io.tidegate.cli.trace.TextTimeline;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Tells the demo's story as it happens, or prints one JSON object at its end. It belongs to the main thread. */
final class Report {
    private final Output out = Output.standard();
    private final boolean json;

    Report(boolean json) {
        this.json = json;
    }

    void connected(List<Long> producers, List<String> transports) {
        tell("Tidegate demo: two producers and a receiver, each a process of its own", "");
        tell("   receiver   process " + ProcessHandle.current().pid());
        for (int i = 0; i < producers.size(); i++) {
            tell("   P" + (i + 1) + "         process " + producers.get(i));
        }
        tell(
                "   transport  " + String.join(" and ", transports),
                "",
                "1. Streaming. P1 sends small typed records, which travel at once.",
                "");
    }

    void streamed(Streamed streamed) {
        tell(
                String.format(
                        Locale.ROOT,
                        "   %s in %s: %.2f million a second, JIT warm-up included",
                        Messages.count(streamed.received(), "event"),
                        Units.formatDuration(Duration.ofNanos(streamed.nanos())),
                        streamed.perSecond() / 1e6),
                "");
    }

    void staging(int mebibytes, AttrList schedule) {
        tell(
                "2. Staging. Each producer submits a block of " + mebibytes + " MiB every "
                        + Units.formatDuration(Workload.STEP_TIME) + " and moves on.",
                "   The receiver pulls them only when its schedule allows:",
                "   " + schedule,
                "");
    }

    void finished(Results results) throws IOException {
        if (json) {
            out.printJson(fields -> write(fields, results));
            return;
        }
        for (String row : TextTimeline.draw(
                results.trace(),
                event -> results.staged().labels().getOrDefault(event, event.stream() + " " + event.sequence()))) {
            tell(("   " + row).stripTrailing());
        }
        tell(
                "",
                "   " + Units.formatSize(results.staged().bytes()) + " in "
                        + Messages.count(results.trace().windows().size(), "window") + ": "
                        + Units.formatSize(Math.round(results.pulledPerSecond())) + "/s while pulling",
                "",
                "3. Checks",
                "");
        for (Verdict verdict : results.verdicts()) {
            tell((verdict.ok() ? "   ok      " : "   FAILED  ") + verdict.text());
        }
        if (results.ok()) {
            tell(
                    "",
                    "Try next:",
                    "   tidegate demo --attrs transport=socket       the same over TCP",
                    "   tidegate demo --attrs pull.windows=0ms..20ms a narrower window",
                    "   tidegate pub --help                          stream your own data");
        }
    }

    private static void write(JsonGenerator fields, Results results) throws IOException {
        fields.writeBooleanField("ok", results.ok());
        fields.writeStringField("transport", String.join("|", results.transports()));
        fields.writeNumberField("events", results.streamed().received());
        fields.writeNumberField("eventsPerSecond", Math.round(results.streamed().perSecond()));
        fields.writeNumberField("stagedBytes", results.staged().bytes());
        fields.writeNumberField("pulledBytesPerSecond", Math.round(results.pulledPerSecond()));
        fields.writeObjectFieldStart("checks");
        for (Verdict verdict : results.verdicts()) {
            fields.writeBooleanField(verdict.name(), verdict.ok());
        }
        fields.writeEndObject();
    }

    private void tell(String... lines) {
        if (!json) {
            out.print(List.of(lines));
        }
    }
}
