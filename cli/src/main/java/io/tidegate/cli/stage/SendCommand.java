package io.tidegate.cli.stage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.tidegate.Contact;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.LogLines;
import io.tidegate.cli.base.ManagerOptions;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Output;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.stage.Wire.Hello;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code tidegate stage send}. It belongs to the main thread. */
@Command(
        name = "send",
        customSynopsis = "tidegate stage send PATH... --to CONTACT [OPTION]...",
        description = {
            "Send files, folders and links. Each arrives under its own name in the receiver's folder.",
            "Exits 0 once everything is on the receiver's disk, and the source has not changed.",
            "A rerun skips what is identical, and resumes what is partial."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate stage send results notes.txt --to 127.0.0.1:7000",
            "  tidegate stage send checkpoint.h5 --to run/stage.contact --json",
            "  tidegate stage send run --to run/stage.contact --into node7 --exclude '*.sock'",
            "  tidegate stage send run --to run/stage.contact --watch --remove-source"
        })
final class SendCommand implements Callable<Integer> {
    /** How far the sender reads ahead of the receiver, unless the user says otherwise. */
    private static final AttrList READ_AHEAD = AttrList.parse("memory.send=128MiB");

    @Parameters(arity = "1..*", paramLabel = "PATH", description = "A file, or a folder with all that is in it.")
    List<String> paths = new ArrayList<>();

    @Option(
            names = "--to",
            required = true,
            paramLabel = "CONTACT",
            description = "The receiver: HOST:PORT, unix:PATH, a contact line or a contact file.")
    String to = "";

    @Option(names = "--into", paramLabel = "SUBDIR", description = "Arrive in this subfolder of the receiver's folder.")
    @Nullable
    String into;

    @Option(
            names = "--overwrite",
            description = "Also replace files that are newer, were changed there, or came from another source.")
    boolean overwrite;

    @Option(
            names = "--exclude",
            paramLabel = "PATTERN",
            description = "Leave out what matches, as in '*.tmp', 'cache/' or '/run/log'. May be repeated.")
    List<String> excludes = new ArrayList<>();

    @Option(
            names = "--include",
            paramLabel = "PATTERN",
            description = "Do not exclude what matches. As in rsync, the first pattern that matches decides.")
    List<String> includes = new ArrayList<>();

    @Option(names = "--dry-run", description = "List what would be sent, and change nothing.")
    boolean dryRun;

    @Option(
            names = "--quick",
            description = "Take a copy with the same size and time for identical, without reading it.")
    boolean quick;

    @Option(
            names = "--remove-source",
            description = "Remove each file that is synced at the receiver, and unchanged since.")
    boolean removeSource;

    @Option(
            names = "--assume-closed",
            description = "Also remove files that another host or user might be writing unseen.")
    boolean assumeClosed;

    @Option(names = "--watch", description = "Keep sending files once they have settled, until stopped.")
    boolean watch;

    @Option(
            names = "--settle",
            paramLabel = "TIME",
            description = "How long --watch waits for a file to stay unchanged. Default: 5s.")
    @Nullable
    String settle;

    @Spec
    @Nullable
    CommandSpec spec;

    @Option(names = "--json", description = "Print a summary as one JSON object.")
    boolean json;

    @Mixin
    ManagerOptions manager = new ManagerOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        AttrList environment = AttrList.parse(Objects.requireNonNullElse(System.getenv("TIDEGATE_ATTRS"), ""));
        AttrList defaults = environment.find(Key.text("memory.send")).isPresent() ? AttrList.empty() : READ_AHEAD;
        AttrList settings = defaults.merge(manager.senderSettings("stage receive"));
        LogLines.hideStreams();
        Duration settling = checkModes();
        var sources = new Sources(roots(), filters(), path -> true);
        for (Walk.Root root : sources.roots()) {
            if (sources.filters()
                    .excludes("/" + new String(Names.of(root.name()), ISO_8859_1), Files.isDirectory(root.path()))) {
                Messages.say(Names.show(root.path())
                        + " is itself excluded; to look inside folders, begin with --include '*/'");
            }
        }
        byte[] subfolder = subfolder();
        var request = new Sender.Request(
                sources,
                Contact.parse(to),
                to,
                name -> new Hello(
                        Wire.VERSION, name, subfolder, overwrite, quick, dryRun, removeSource && !dryRun, watch),
                json ? lines -> {} : Output.standard()::print,
                hiddenWriters(sources));
        try (Session session = Session.open(settings)) {
            if (watch) {
                new Watch(sources, settling, removeSource)
                        .run(chosen -> transfer(session, request.only(chosen), new Totals(), chosen.isEmpty()));
                return Exit.FAILED;
            }
            var totals = new Totals();
            return transfer(session, request, totals, false) != null && totals.failed == 0 ? Exit.DONE : Exit.FAILED;
        }
    }

    /** Makes one transfer, and reports it. Returns null if it ended early. */
    private Sender.@Nullable Outcome transfer(
            Session session, Sender.Request request, Totals totals, boolean beginsWatch)
            throws InterruptedException, IOException {
        long start = System.nanoTime();
        Sender.Outcome outcome;
        try (var progress = new ProgressBar()) {
            outcome = new Sender(session, totals, progress).send(request);
        } catch (TidegateException e) {
            // Closing would wait for a window, to deliver blocks that nobody wants.
            session.abandon();
            Exit.report(e);
            report(totals, start, String.valueOf(e.getMessage()));
            return null;
        }
        if (beginsWatch) {
            Messages.say("watching, until stopped; then send once more, without --watch, to be sure of it all");
        } else {
            report(totals, start, null);
        }
        return outcome;
    }

    private void report(Totals totals, long start, @Nullable String error) throws IOException {
        double seconds = Math.round((System.nanoTime() - start) / 1e6) / 1e3;
        boolean ok = error == null && totals.failed == 0;
        if (error == null && !(ok && json)) {
            Messages.say((ok ? "" : "incomplete: ")
                    + (dryRun
                            ? "would send " + Totals.size(totals.transferredBytes) + ", and then "
                                    + (removeSource ? "remove the source of " : "have staged ")
                            : "staged ")
                    + totals.describe()
                    + String.format(Locale.ROOT, " (%.1f s)", seconds));
        }
        if (json) {
            Output.standard().printJson(totals.json(ok, out -> {
                out.writeNumberField("skipped", totals.skipped);
                out.writeNumberField("excluded", totals.excluded);
                out.writeNumberField("removed", totals.removed);
                out.writeNumberField("seconds", seconds);
                out.writeStringField("error", error);
            }));
        }
    }

    /** Returns how long a file must settle. */
    private Duration checkModes() {
        if (quick && removeSource) {
            throw new InputException("--quick does not compare contents, so it cannot go with --remove-source");
        } else if (assumeClosed && !removeSource) {
            throw new InputException("--assume-closed goes with --remove-source");
        } else if (watch && dryRun) {
            throw new InputException("--dry-run cannot go with --watch");
        } else if (settle != null && !watch) {
            throw new InputException("--settle goes with --watch");
        }
        Duration time = Units.parseDuration(Objects.requireNonNullElse(settle, "5s"));
        if (time.compareTo(Duration.ofDays(366)) > 0) {
            throw new InputException("--settle " + settle + " is over a year");
        }
        return time;
    }

    /** Refuses at once a source of which nothing could be removed. */
    private HiddenWriters hiddenWriters(Sources sources) throws IOException {
        var hidden = new HiddenWriters(assumeClosed);
        for (Walk.Root root : removeSource ? sources.roots() : List.<Walk.Root>of()) {
            try {
                Stat stat = Stat.of(root.path());
                if (!stat.isLink()) {
                    hidden.checkHosts(root.path(), stat);
                }
            } catch (IOException e) {
                throw new InputException("cannot remove " + Names.show(root.path()) + ": " + Messages.reason(e));
            }
        }
        return hidden;
    }

    /** The two options keep their order. */
    private Filters filters() {
        Map<String, Iterator<String>> patterns =
                Map.of("--include", includes.iterator(), "--exclude", excludes.iterator());
        return new Filters(requireNonNull(spec).commandLine().getParseResult().matchedOptions().stream()
                .map(OptionSpec::longestName)
                .filter(patterns::containsKey)
                .map(name -> new Filters.Given(
                        name.equals("--include"),
                        requireNonNull(patterns.get(name)).next()))
                .toList());
    }

    private byte @Nullable [] subfolder() {
        if (into == null) {
            return null;
        }
        List<String> components = Arrays.stream(new String(Names.argumentBytes(into), ISO_8859_1).split("/", -1))
                .filter(component -> !component.isEmpty() && !component.equals("."))
                .toList();
        if (into.isEmpty() || into.startsWith("/") || components.contains("..")) {
            throw new InputException("--into must be a relative path with no '..', not '" + into + "'");
        }
        return components.isEmpty() ? null : String.join("/", components).getBytes(ISO_8859_1);
    }

    private List<Walk.Root> roots() {
        var roots = new ArrayList<Walk.Root>();
        var byName = new HashMap<Path, Path>();
        List<Path> given = Names.arguments(paths);
        boolean anything = false;
        for (int i = 0; i < given.size(); i++) {
            Path path = given.get(i);
            // As in a shell, a final slash asks for the folder behind a link.
            Path source = paths.get(i).endsWith("/") ? path.resolve(".") : path;
            Path named;
            try {
                Stat stat = Stat.of(source);
                anything |= stat.isFile() || stat.isFolder() || stat.isLink();
                named = path.endsWith(".") || path.endsWith("..") ? path.toRealPath() : path;
                source = Files.isSymbolicLink(path) ? source : path;
            } catch (IOException e) {
                throw new InputException(Names.show(path) + ": " + Messages.reason(e));
            }
            Path name = named.getFileName();
            if (name == null) {
                throw new InputException(Names.show(path) + " has no name to arrive under; give the folders in it");
            }
            Path rival = byName.put(name, path);
            if (rival != null) {
                throw new InputException(
                        Names.show(rival) + " and " + Names.show(path) + " would both arrive as " + Names.show(name));
            }
            roots.add(root(source, named));
        }
        if (!anything) {
            throw new InputException("nothing to send: " + Names.show(given.get(0))
                    + " is a pipe, a socket or a device; name a file or a folder");
        }
        return roots;
    }

    private static Walk.Root root(Path source, Path named) {
        try {
            // A link that is sent as such is the one thing that is not resolved.
            Path real = Files.isSymbolicLink(source)
                    ? requireNonNull(source.toAbsolutePath().getParent())
                            .toRealPath()
                            .resolve(source.getFileName())
                    : source.toRealPath();
            Path folder = Objects.requireNonNullElse(real.getParent(), real);
            return new Walk.Root(source, named, Stat.of(folder), Origin.of(real));
        } catch (IOException e) {
            throw new InputException(Names.show(source) + ": " + Messages.reason(e));
        }
    }
}
