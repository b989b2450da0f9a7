package io.tidegate.cli.demo;

import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.ManagerOptions;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.base.TraceOption;
import io.tidegate.cli.child.Workspace;
import io.tidegate.cli.demo.Results.Staged;
import io.tidegate.cli.demo.Results.Streamed;
import io.tidegate.cli.trace.Trace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tidegate demo}. It belongs to the main thread. */
@Command(
        name = "demo",
        customSynopsis = "tidegate demo [OPTION]...",
        description = {
            "Stream events and stage blocks between three processes, and check the outcome.",
            "Attributes apply to all three, except that pull.* is for the receiver."
        },
        footerHeading = "%nExamples:%n",
        footer = {"  tidegate demo", "  tidegate demo --attrs 'transport=socket, pull.windows=0ms..50ms'"})
public final class DemoCommand implements Callable<Integer> {
    @Option(names = "--json", description = "Print one JSON object, at the end.")
    boolean json;

    @Mixin
    ManagerOptions manager = new ManagerOptions();

    @Mixin
    TraceOption trace = new TraceOption();

    @Override
    public Integer call() throws IOException, InterruptedException {
        AttrList given = manager.settings().merge(trace.settings());
        var report = new Report(json);
        Results results;
        try (Workspace workspace = Workspace.create("demo")) {
            AttrList defaults =
                    ownSchedule().with("key-file", workspace.newKey()).with("trace", workspace.file("trace.jsonl"));
            results = run(defaults.merge(given), workspace, report);
        }
        report.finished(results);
        results.verdicts().stream()
                .filter(verdict -> !verdict.ok())
                .forEach(verdict -> Messages.say("a check failed: " + verdict.text()));
        return results.ok() ? Exit.DONE : Exit.FAILED;
    }

    private static Results run(AttrList settings, Workspace workspace, Report report)
            throws IOException, InterruptedException {
        AttrList schedule = only(settings, name -> name.startsWith("pull."));
        AttrList shared = only(settings, name -> !schedule.has(name) && !name.equals("trace"));
        List<String> transports;
        Streamed streamed;
        Staged staged;
        try (Session session = Session.open(settings)) {
            var receiver = new Receiver(session.manager(), workspace);
            Contact contact = session.listen();
            try {
                List<Long> producers = new ArrayList<>();
                while (producers.size() < Workload.PRODUCERS) {
                    String number = Integer.toString(producers.size() + 1);
                    producers.add(workspace.start(
                            "producer " + number, Producer.class, number, contact.toString(), shared.toString()));
                }
                transports = receiver.awaitProducers();
                report.connected(producers, transports);
                streamed = receiver.takeReadings();
                report.streamed(streamed);
                int mebibytes = Workload.stepMebibytes(streamed.perSecond());
                report.staging(mebibytes, schedule);
                staged = receiver.takeSteps(mebibytes);
                workspace.awaitChildren();
            } finally {
                // Before the manager closes, or each would add its own complaint to the real one.
                workspace.stopChildren();
            }
        }
        return new Results(
                transports, streamed, staged, Trace.read(settings.get(Key.path("trace"))), mayStart(schedule));
    }

    private static AttrList ownSchedule() {
        return AttrList.parse("pull.period=" + Workload.PERIOD.toMillis() + "ms, pull.windows=0ms.."
                + Workload.WINDOW.toMillis() + "ms");
    }

    /** The demo's own schedule is checked by arithmetic too. For a user's, the windows in the trace have to do. */
    private static LongPredicate mayStart(AttrList schedule) {
        return schedule.matches(ownSchedule()) && !schedule.has("pull.base")
                ? time -> time % Workload.PERIOD.toNanos() < Workload.WINDOW.toNanos()
                : time -> true;
    }

    private static AttrList only(AttrList settings, Predicate<String> wanted) {
        AttrList kept = settings;
        for (String name : settings.names()) {
            kept = wanted.test(name) ? kept : kept.without(name);
        }
        return kept;
    }
}
