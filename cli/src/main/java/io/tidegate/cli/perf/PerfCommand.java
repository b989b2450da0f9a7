package io.tidegate.cli.perf;

import io.tidegate.Contact;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.ListenOptions;
import io.tidegate.cli.base.ManagerOptions;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Output;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.child.Workspace;
import io.tidegate.cli.perf.Meter.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tidegate perf}. It belongs to the main thread. */
@Command(
        name = "perf",
        customSynopsis = "tidegate perf [--listen ADDR | --to CONTACT] [OPTION]...",
        description = {
            "Measure round trips, the rate of small events and the bandwidth of blocks.",
            "By default the other end is a child process. A listener serves one measurement, and the end that dials"
                    + " prints the results."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate perf",
            "  tidegate perf --attrs transport=socket --json",
            "  tidegate perf --listen ib0:7000       on node1",
            "  tidegate perf --to node1:7000         on another node"
        })
public final class PerfCommand implements Callable<Integer> {
    /** A measurement with a break in it is worthless, so a lost peer is not waited for. */
    private static final AttrList DEFAULTS = AttrList.parse("redial-timeout=0s");

    private static final Duration LONGEST = Duration.ofHours(1);
    private static final Duration CHILD_START = Duration.ofSeconds(60);

    @Option(names = "--to", paramLabel = "CONTACT", description = "Measure against the perf that listens there.")
    @Nullable
    String to;

    @Mixin
    ListenOptions listen = new ListenOptions();

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            description = "How long each of the three parts is timed, after a warm-up at least as long. Default: 1s.")
    @Nullable
    String duration;

    @Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    @Mixin
    ManagerOptions manager = new ManagerOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        Duration each = duration();
        AttrList settings = DEFAULTS.merge(manager.settings()).merge(listen.settings());
        if (to == null && listen.settings().isEmpty()) {
            return print(measureHere(settings, each));
        }
        Optional<Contact> peer = listen.orDial("--to", to);
        if (peer.isEmpty() && (json || duration != null)) {
            throw new InputException(
                    (json ? "--json" : "--duration") + " belongs to the end that measures; give it to 'perf --to'");
        }
        return peer.isPresent() ? print(measure(peer.get(), settings, each)) : serve(settings);
    }

    private static int serve(AttrList settings) {
        try (Session session = Session.open(settings)) {
            var echo = new Echo(session.manager());
            Messages.say("waiting for 'tidegate perf --to' at " + session.listen());
            echo.awaitEnd();
        }
        return Exit.DONE;
    }

    private static Results measure(Contact peer, AttrList settings, Duration each) throws InterruptedException {
        for (String name : settings.names()) {
            if (name.startsWith("pull.") || name.equals("trace")) {
                throw new InputException(name + " belongs to the end that pulls; give it to 'perf --listen'");
            }
        }
        try (Session session = Session.open(settings)) {
            Messages.ifSlow("waiting for " + peer, () -> session.manager().connect(peer));
            return new Meter(session.manager(), peer, each).measure();
        }
    }

    /** The child pulls, and so has the trace. Leaving the setting out here would not undo one in the environment. */
    private static AttrList untraced(AttrList settings, Workspace workspace) {
        return settings.with("trace", workspace.file("unused.jsonl"));
    }

    private static Results measureHere(AttrList given, Duration each) throws IOException, InterruptedException {
        try (Workspace workspace = Workspace.create("perf")) {
            AttrList settings =
                    AttrList.empty().with("key-file", workspace.newKey()).merge(given);
            Path contact = workspace.file("contact");
            try (Session session = Session.open(untraced(settings, workspace))) {
                try {
                    workspace.start(
                            "the other end",
                            Echo.class,
                            settings.with("contact-file", contact).toString());
                    awaitListener(workspace, contact);
                    Results results = new Meter(session.manager(), Contact.of(contact), each).measure();
                    workspace.awaitChildren();
                    return results;
                } finally {
                    // Before the manager closes, or the child would add its own complaint to the real one.
                    workspace.stopChildren();
                }
            }
        }
    }

    /** Dialling would wait too, but would not notice that the child has failed. */
    private static void awaitListener(Workspace workspace, Path contact) throws InterruptedException {
        long start = System.nanoTime();
        while (!Files.exists(contact)) {
            workspace.check();
            if (System.nanoTime() - start > CHILD_START.toNanos()) {
                throw new TidegateException("the other end did not listen within " + Units.formatDuration(CHILD_START));
            }
            TimeUnit.MILLISECONDS.sleep(20);
        }
    }

    private int print(Results results) throws IOException {
        if (json) {
            Output.standard().printJson(fields -> Report.json(fields, results));
        } else {
            Output.standard().print(Report.text(results));
        }
        return Exit.DONE;
    }

    private Duration duration() {
        if (duration == null) {
            return Duration.ofSeconds(1);
        }
        try {
            Duration each = Units.parseDuration(duration);
            if (each.isZero() || each.compareTo(LONGEST) > 0) {
                throw new AttrException("expected more than 0 and at most " + Units.formatDuration(LONGEST));
            }
            return each;
        } catch (AttrException e) {
            throw new InputException("--duration " + duration + ": " + e.getMessage());
        }
    }
}
