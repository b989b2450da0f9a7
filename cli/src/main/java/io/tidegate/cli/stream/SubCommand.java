package io.tidegate.cli.stream;

import io.tidegate.Contact;
import io.tidegate.DynamicEvent;
import io.tidegate.PeerLostException;
import io.tidegate.Statistics;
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
import io.tidegate.cli.text.EventWriter;
import io.tidegate.cli.text.UnwritableException;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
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
            "Print a stream's events as JSON Lines or CSV.",
            "Exits 0 once the stream has ended, and 1 if a publisher left before that, events were lost that no overflow setting gave up, or --where seems to name a field that no event has."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate sub readings --from 127.0.0.1:7000 --count 10",
            "  tidegate sub 'sensors.*' --from 127.0.0.1:7000 --where 'value > 20'",
            "  tidegate sub readings --from 127.0.0.1:7000 --csv > readings.csv",
            "  tidegate sub jobs --from run/jobs.contact --group workers",
            "  tidegate sub orders --from run/orders.contact --at-least-once --name archive >> orders.jsonl",
            "  tidegate sub log --contact-file run/log.contact --publishers 4 > all.jsonl"
        })
public final class SubCommand implements Callable<Integer> {

    @Parameters(paramLabel = "STREAM", description = "The stream's name, or a pattern with * for any characters.")
    String stream = "";

    @Option(
            names = "--from",
            paramLabel = "CONTACT",
            description = "Dial a publisher: HOST:PORT, unix:PATH, a contact line or a contact file.")
    @Nullable
    String from;

    @Mixin
    ListenOptions listen = new ListenOptions();

    @Option(
            names = "--where",
            paramLabel = "EXPR",
            description = "Take only the events for which EXPR holds. The publisher evaluates it.")
    @Nullable
    String where;

    @Option(
            names = "--group",
            paramLabel = "NAME",
            description = "Share the stream with this group's other members: each event goes to one.")
    @Nullable
    String group;

    @Option(
            names = "--at-least-once",
            description =
                    "Have the publisher keep each event until it is written, and keep this subscriber's place if it stops.")
    boolean atLeastOnce;

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "Subscribe under this name. Only a subscriber with the same name can resume its place.")
    @Nullable
    String name;

    @Option(names = "--count", paramLabel = "N", description = "Leave after N events. Fewer is a failure.")
    @Nullable
    Long count;

    @Option(
            names = "--publishers",
            paramLabel = "N",
            description = "When listening, exit after N publishers have finished. Default: 1.")
    int publishers = 1;

    @Option(names = "--csv", description = "Print CSV, with the first event's fields as the columns.")
    boolean csv;

    @Mixin
    ManagerOptions manager = new ManagerOptions();

    @Mixin
    TraceOption trace = new TraceOption();

    private int status = Exit.DONE;
    private long printed;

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
        Gaps gaps;
        var unevaluated = new UnevaluatedEvents(Objects.requireNonNullElse(where, ""), stream);
        List<Statistics.OfSubscription> accounts = List.of();
        try (Session session = Session.open(settings())) {
            gaps = new Gaps(stream, publisher.isPresent());
            session.manager().onNotice(gaps::note);
            session.manager().onNotice(unevaluated::note);
            try (gaps) {
                Subscription<DynamicEvent> subscription = subscribe(session, publisher);
                print(subscription, gaps, unevaluated, Output.standard());
                if (where != null) {
                    accounts = session.manager().statistics().subscriptions();
                }
                // The place of a name or a group is kept for its next run. Nobody comes back for any other.
                if (count != null
                        && printed == count
                        && group == null
                        && session.setting("subscriber").isEmpty()) {
                    subscription.unsubscribe();
                }
            } catch (OutputException e) {
                if (!e.readerLeft()) {
                    // A publisher takes a close for a subscriber that wanted no more, and this one has failed.
                    session.abandon();
                }
                status = Math.max(status, Exit.report(e));
            } catch (UnwritableException e) {
                session.abandon();
                status = Math.max(status, Exit.report(e));
            }
        }
        // Only now, since closing the manager hands over its last notices.
        for (Statistics.OfSubscription account : accounts) {
            if (unevaluated.report(account, count == null || printed < count)) {
                status = Math.max(status, Exit.FAILED);
            }
        }
        return gaps.isIncomplete() ? Math.max(status, Exit.FAILED) : status;
    }

    private AttrList settings() {
        AttrList settings = manager.settings().merge(listen.settings()).merge(trace.settings());
        if (atLeastOnce) {
            settings = settings.with("delivery", "at-least-once");
        }
        if (name != null && name.isEmpty()) {
            throw new InputException("--name must not be empty");
        }
        return name == null ? settings : settings.with("subscriber", name);
    }

    private Subscription<DynamicEvent> subscribe(Session session, Optional<Contact> publisher) {
        SubscriptionBuilder<DynamicEvent> builder = session.manager().subscribe(stream, DynamicEvent.class);
        if (where != null) {
            try {
                builder.where(where);
            } catch (IllegalArgumentException malformed) {
                throw new InputException("--where: " + malformed.getMessage());
            }
        }
        if (group != null) {
            builder.group(group);
        }
        if (publisher.isPresent()) {
            return Messages.ifSlow(
                    "waiting for the publisher of '" + stream + "' at " + from, builder.from(publisher.get())::open);
        }
        Subscription<DynamicEvent> subscription = builder.open();
        Contact contact = session.listen();
        Messages.say("waiting for " + Messages.count(publishers, "publisher") + " of '" + stream + "' at " + contact);
        return subscription;
    }

    private void print(Subscription<DynamicEvent> subscription, Gaps gaps, UnevaluatedEvents unevaluated, Output out)
            throws IOException {
        long limit = count == null ? Long.MAX_VALUE : count;

        EventWriter writer = EventWriter.on(out, csv);
        var unflushed = new UnflushedEvents(out);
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
                    gaps.note(subscription.info());
                    writer.write(event);
                    printed++;
                    if (where != null) {
                        unevaluated.printed(event);
                    }
                    unflushed.add(subscription.info());
                }
            }
        } catch (OutputException e) {
            throw e; // what was buffered is gone, so a flush that succeeded now would prove nothing
        } catch (RuntimeException e) {
            unflushed.flush();
            throw e;
        }
        unflushed.flush();
        if (count != null && printed == count) {
            subscription.acknowledge();
        }
        if (count != null && printed < count && status == Exit.DONE) {
            Messages.say(
                    "'" + stream + "' ended after " + Messages.count(printed, "event") + ", short of --count " + count);
            status = Exit.FAILED;
        }
    }
}
