package io.tidegate.cli.stream;

import io.tidegate.Contact;
import io.tidegate.DynamicEvent;
import io.tidegate.PeerLostException;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.ListenOptions;
import io.tidegate.cli.base.ManagerOptions;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Output;
import io.tidegate.cli.base.OutputException;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.base.TraceOption;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tidegate sub}. It belongs to the main thread. */
@Command(
        name = "sub",
        customSynopsis = "tidegate sub STREAM (--from CONTACT | --listen ADDR) [OPTION]...",
        description = {
            "Print a stream's events as JSON Lines.",
            "Exits 0 once the stream has ended, and 1 if a publisher left before that."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate sub readings --from 127.0.0.1:7000 --count 10",
            "  tidegate sub log --contact-file run/log.contact --publishers 4 > all.jsonl"
        })
public final class SubCommand implements Callable<Integer> {
    @Parameters(paramLabel = "STREAM", description = "The stream's name.")
    String stream = "";

    @Option(
            names = "--from",
            paramLabel = "CONTACT",
            description = "Dial a publisher: HOST:PORT, unix:PATH, a contact line or a contact file.")
    @Nullable
    String from;

    @Mixin
    ListenOptions listen = new ListenOptions();

    @Option(names = "--count", paramLabel = "N", description = "Leave after N events. Fewer is a failure.")
    @Nullable
    Long count;

    @Option(
            names = "--publishers",
            paramLabel = "N",
            description = "When listening, exit after N publishers have finished. Default: 1.")
    int publishers = 1;

    @Mixin
    ManagerOptions manager = new ManagerOptions();

    @Mixin
    TraceOption trace = new TraceOption();

    private int status = Exit.DONE;

    @Override
    public Integer call() throws IOException {
        Optional<Contact> publisher = listen.orDial("--from", from);
        if (count != null && count < 1) {
            throw new InputException("--count must be 1 or more, not " + count);
        }
        if (publishers < 1) {
            throw new InputException("--publishers must be 1 or more, not " + publishers);
        }
        if (publisher.isPresent() && publishers != 1) {
            throw new InputException("--publishers needs --listen: with --from there is exactly one publisher");
        }
        AttrList settings = manager.settings().merge(listen.settings()).merge(trace.settings());
        try (Session session = Session.open(settings)) {
            Subscription<DynamicEvent> subscription = subscribe(session, publisher);
            try {
                print(subscription, Output.standard());
            } catch (OutputException e) {
                if (!e.readerLeft()) {
                    // Closing would confirm events that were taken but never written.
                    session.abandon();
                }
                status = Math.max(status, Exit.report(e));
            }
        }
        return status;
    }

    private Subscription<DynamicEvent> subscribe(Session session, Optional<Contact> publisher) {
        SubscriptionBuilder<DynamicEvent> builder = session.manager().subscribe(stream, DynamicEvent.class);
        if (publisher.isPresent()) {
            return Messages.ifSlow(
                    "waiting for the publisher of '" + stream + "' at " + from, builder.from(publisher.get())::open);
        }
        Subscription<DynamicEvent> subscription = builder.open();
        Contact contact = session.listen();
        Messages.say("waiting for " + Messages.count(publishers, "publisher") + " of '" + stream + "' at " + contact);
        return subscription;
    }

    /** An event counts as handled at the next call on the subscription, so each batch is flushed before that. */
    private void print(Subscription<DynamicEvent> subscription, Output out) throws IOException {
        long limit = count == null ? Long.MAX_VALUE : count;
        long printed = 0;
        try {
            for (int finished = 0; finished < publishers && printed < limit; ) {
                DynamicEvent event;
                try {
                    event = subscription.next(Units.FOREVER);
                } catch (PeerLostException lost) {
                    status = Exit.report(lost);
                    event = null;
                }
                if (event == null) {
                    finished++;
                } else {
                    event.writeJson(out);
                    out.write('\n');
                    printed++;
                    if (subscription.info().endOfBatch()) {
                        out.flush();
                    }
                }
            }
        } finally {
            out.flush();
        }
        if (count != null && printed < count && status == Exit.DONE) {
            Messages.say(
                    "'" + stream + "' ended after " + Messages.count(printed, "event") + ", short of --count " + count);
            status = Exit.FAILED;
        }
    }
}
