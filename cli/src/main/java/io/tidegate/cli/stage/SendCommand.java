package io.tidegate.cli.stage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.tidegate.Contact;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.ManagerOptions;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Output;
import io.tidegate.cli.base.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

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
            "  tidegate stage send run --to run/stage.contact --into node7 --exclude '*.sock'"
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

    @Option(names = "--json", description = "Print a summary as one JSON object.")
    boolean json;

    @Mixin
    ManagerOptions manager = new ManagerOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        AttrList environment = AttrList.parse(Objects.requireNonNullElse(System.getenv("TIDEGATE_ATTRS"), ""));
        AttrList defaults = environment.find(Key.text("memory.send")).isPresent() ? AttrList.empty() : READ_AHEAD;
        AttrList settings = defaults.merge(manager.senderSettings("stage receive"));
        var request = new Sender.Request(roots(), new Excludes(excludes), subfolder(), overwrite);
        Contact receiver = Contact.parse(to);
        var totals = new Totals();
        long start = System.nanoTime();
        String error = send(settings, request, receiver, totals);
        double seconds = Math.round((System.nanoTime() - start) / 1e6) / 1e3;
        boolean ok = error == null && totals.failed == 0;
        if (error == null && !(ok && json)) {
            Messages.say((ok ? "staged " : "incomplete: staged ")
                    + totals.describe()
                    + String.format(Locale.ROOT, " (%.1f s)", seconds));
        }
        if (json) {
            Output.standard().printJson(totals.json(ok, out -> {
                out.writeNumberField("skipped", totals.skipped);
                out.writeNumberField("excluded", totals.excluded);
                out.writeNumberField("seconds", seconds);
                out.writeStringField("error", error);
            }));
        }
        return ok ? Exit.DONE : Exit.FAILED;
    }

    /** Returns what ended the transfer early, which has been reported. */
    private @Nullable String send(AttrList settings, Sender.Request request, Contact receiver, Totals totals)
            throws InterruptedException {
        try (Session session = Session.open(settings);
                var progress = new ProgressBar()) {
            try {
                new Sender(session, totals, progress).send(request, receiver, to);
                return null;
            } catch (TidegateException e) {
                // Closing would wait for a window, to deliver blocks that nobody wants.
                session.abandon();
                Exit.report(e);
                return e.getMessage();
            }
        }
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
