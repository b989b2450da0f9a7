package io.tidegate.cli.array;

import io.tidegate.Contact;
import io.tidegate.TidegateException;
import io.tidegate.arrays.ArrayWriter;
import io.tidegate.arrays.NpyFile;
import io.tidegate.arrays.StepWriter;
import io.tidegate.arrays.Variable;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.ListenOptions;
import io.tidegate.cli.base.ManagerOptions;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.base.Subscribers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tidegate array send}. It belongs to the main thread. */
@Command(
        name = "send",
        customSynopsis = "tidegate array send STREAM NAME=FILE.npy... (--listen ADDR | --to CONTACT) [OPTION]...",
        description = {
            "Send .npy files as variables. A name that comes again begins the next step.",
            "Exits 0 once the readers are done with every step."
        },
        footerHeading = "%nExamples:%n",
        footer = {"  tidegate array send run heat=heat0.npy heat=heat1.npy --contact-file run/0.contact"})
final class ArraySendCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "STREAM", description = "The stream's name.")
    String stream = "";

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "NAME=FILE.npy",
            description = "A variable, and the file that holds it.")
    List<String> given = new ArrayList<>();

    @Option(names = "--to", paramLabel = "CONTACT", description = "Dial a reader that listens.")
    @Nullable
    String to;

    @Mixin
    ListenOptions listen = new ListenOptions();

    @Option(
            names = "--wait-for",
            paramLabel = "N",
            description = "When listening, start once there are N readers, or ranks of one. Default: 1.")
    int waitFor = 1;

    @Mixin
    ManagerOptions manager = new ManagerOptions();

    private record Source(Path path, NpyFile file, Variable variable) {}

    @Override
    public Integer call() {
        Optional<Contact> reader = listen.orDial("--to", to);
        if (waitFor < 1 || (reader.isPresent() && waitFor != 1)) {
            throw new InputException(
                    waitFor < 1
                            ? "--wait-for must be 1 or more, as steps with no reader would be lost"
                            : "--wait-for cannot go with --to, which has exactly one reader");
        }
        List<Map<String, Source>> steps = openFiles();
        try (Session session =
                        Session.open(manager.senderSettings("array receive").merge(listen.settings()));
                ArrayWriter writer = ArrayWriter.open(session.manager(), stream, 0, 1)) {
            if (reader.isPresent()) {
                writer.connect(reader.get());
            } else {
                Messages.say("waiting for " + Messages.count(waitFor, "reader") + " of '" + stream + "' at "
                        + session.listen());
                writer.awaitReaders(waitFor, Subscribers.patience());
            }
            for (Map<String, Source> sources : steps) {
                try (StepWriter step = writer.beginStep()) {
                    sources.values().forEach(source -> put(step, source));
                }
            }
            // No reader is done before the end, so one that is still there has read every step.
            writer.awaitRead(Units.FOREVER);
            boolean deserted = writer.readers() < waitFor;
            writer.end();
            if (deserted) {
                throw new TidegateException("a reader of '" + stream + "' left before the end");
            }
        }
        return Exit.DONE;
    }

    /** All are checked before any is sent. */
    private List<Map<String, Source>> openFiles() {
        List<Map<String, Source>> steps = new ArrayList<>();
        for (String pair : given) {
            String[] parts = pair.split("=", 2);
            if (parts.length < 2 || parts[0].isEmpty() || parts[1].isEmpty()) {
                throw new InputException("'" + pair + "' is not NAME=FILE.npy");
            } else if (steps.isEmpty() || steps.get(steps.size() - 1).containsKey(parts[0])) {
                steps.add(new LinkedHashMap<>());
            }
            Path path = Path.of(parts[1]);
            try {
                NpyFile file = NpyFile.open(path);
                steps.get(steps.size() - 1).put(parts[0], new Source(path, file, file.variable(parts[0])));
            } catch (IOException e) {
                throw new InputException("cannot read " + path + ": " + Messages.reason(e));
            }
        }
        return steps;
    }

    private static void put(StepWriter step, Source source) {
        try {
            source.file.put(step, source.variable);
        } catch (IOException e) {
            throw new TidegateException("cannot read " + source.path + ": " + Messages.reason(e), e);
        }
    }
}
