package io.tidegate.cli.stream;

import io.tidegate.Contact;
import io.tidegate.DynamicEvent;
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
import io.tidegate.cli.base.Subscribers;
import io.tidegate.cli.base.TraceOption;
import io.tidegate.cli.text.CsvOptions;
import io.tidegate.cli.text.EncodingOption;
import io.tidegate.cli.text.EventReader;
import io.tidegate.cli.text.Source;
import java.io.IOException;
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
            "Publish JSON Lines, a JSON array of objects, or CSV with a header: one event for each object or row.",
            "Exits 0 once the subscribers have handled every event."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate pub readings data.jsonl --listen 127.0.0.1:7000",
            "  tidegate pub readings export.csv --to run/readings.contact --decimal comma",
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

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description =
                    "What subscribers call this publisher. A listening one takes a new run with the same name for its restart.")
    @Nullable
    String name;

    @Mixin
    EncodingOption encoding = new EncodingOption();

    @Mixin
    CsvOptions csv = new CsvOptions();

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
        AttrList settings =
                manager.senderSettings("sub").merge(listen.settings()).merge(trace.settings());
        try (Source input = Source.open(file, encoding.charset());
                Session session = Session.open(name == null ? settings : settings.with("name", name))) {
            Publication<DynamicEvent> publication = session.manager().publish(stream, DynamicEvent.class);
            if (subscriber.isPresent()) {
                Messages.ifSlow(
                        "waiting for a subscriber to '" + stream + "' at " + to,
                        () -> publication.connect(subscriber.get()));
            } else {
                awaitSubscribers(session.listen(), publication);
            }
            return publish(input, publication);
        }
    }

    private void awaitSubscribers(Contact contact, Publication<DynamicEvent> publication) {
        if (waitFor == 0) {
            Messages.say("publishing '" + stream + "' at " + contact);
            return;
        }
        Messages.say("waiting for " + Messages.count(waitFor, "subscriber") + " to '" + stream + "' at " + contact);
        Subscribers.await(publication, waitFor);
    }

    private int publish(Source source, Publication<DynamicEvent> publication) {
        int status = Exit.DONE;
        long last = 0;
        try {
            EventReader input = EventReader.of(source, csv);
            var formats = new FormatBudget();
            for (DynamicEvent event = input.next(); event != null; event = input.next()) {
                last = publication.submit(formats.fit(event, input));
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
