package io.tidegate.cli.stream;

import io.tidegate.Contact;
import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.Publication;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.ListenOptions;
import io.tidegate.cli.base.ManagerOptions;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.base.TraceOption;
import io.tidegate.cli.base.Utf8Input;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tidegate pub}. It belongs to the main thread. */
@Command(
        name = "pub",
        customSynopsis = "tidegate pub STREAM [FILE|-] (--listen ADDR | --to CONTACT) [OPTION]...",
        description = {
            "Publish JSON Lines: one object a line, one event each.",
            "Exits 0 once the subscribers have handled every event."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate pub readings data.jsonl --listen 127.0.0.1:7000",
            "  tail -f app.jsonl | tidegate pub log --to run/log.contact"
        })
public final class PubCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "STREAM", description = "The stream's name.")
    String stream = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "FILE", description = "The input. Default: standard input.")
    String file = "-";

    @Option(
            names = "--to",
            paramLabel = "CONTACT",
            description = "Dial a subscriber: HOST:PORT, unix:PATH, a contact line or a contact file.")
    @Nullable
    String to;

    @Mixin
    ListenOptions listen = new ListenOptions();

    @Option(
            names = "--wait-for",
            paramLabel = "N",
            description = "When listening, start once there are N subscribers. Default: 1.")
    int waitFor = 1;

    @Mixin
    ManagerOptions manager = new ManagerOptions();

    @Mixin
    TraceOption trace = new TraceOption();

    @Override
    public Integer call() throws IOException {
        Optional<Contact> subscriber = listen.orDial("--to", to);
        if (waitFor < 0) {
            throw new InputException("--wait-for must be 0 or more, not " + waitFor);
        }
        if (subscriber.isPresent() && waitFor != 1) {
            throw new InputException("--wait-for needs --listen: with --to there is exactly one subscriber");
        }
        AttrList settings = manager.settings().merge(listen.settings()).merge(trace.settings());
        boolean piped = file.equals("-");
        try (InputStream input = piped ? new FileInputStream(FileDescriptor.in) : Utf8Input.open(Path.of(file));
                Session session = Session.open(settings)) {
            Publication<DynamicEvent> publication = session.manager().publish(stream, DynamicEvent.class);
            if (subscriber.isPresent()) {
                Messages.ifSlow(
                        "waiting for a subscriber to '" + stream + "' at " + to,
                        () -> publication.connect(subscriber.get()));
            } else {
                awaitSubscribers(session.listen(), publication);
            }
            return publish(new JsonLines(piped ? "standard input" : file, input), publication);
        }
    }

    private void awaitSubscribers(Contact contact, Publication<DynamicEvent> publication) {
        if (waitFor == 0) {
            Messages.say("publishing '" + stream + "' at " + contact);
            return;
        }
        Messages.say("waiting for " + Messages.count(waitFor, "subscriber") + " to '" + stream + "' at " + contact);
        while (true) {
            try {
                publication.awaitSubscribers(waitFor, Units.FOREVER);
                return;
            } catch (FormatException refused) {
                // One subscriber's mistake, which it has been told of, is no reason to fail the others.
                Exit.report(refused);
            }
        }
    }

    private static int publish(JsonLines input, Publication<DynamicEvent> publication) {
        int status = Exit.DONE;
        long last = 0;
        try {
            for (DynamicEvent event = input.next(); event != null; event = input.next()) {
                last = publication.submit(event);
            }
            publication.end();
        } catch (InputException malformed) {
            // The stream is not ended, so that no subscriber takes a part of the input for the whole.
            status = Exit.report(malformed);
        }
        try {
            publication.awaitHandled(last, Units.FOREVER);
            return status;
        } catch (TidegateException e) {
            if (status == Exit.DONE) {
                throw e;
            }
            return Math.max(status, Exit.report(e));
        }
    }
}
