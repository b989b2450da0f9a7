package io.tidegate.cli.stream;

import io.tidegate.Contact;
import io.tidegate.DynamicEvent;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrList;
import io.tidegate.cli.base.Contacts;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.ListenOptions;
import io.tidegate.cli.base.ManagerOptions;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.base.TraceOption;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of a command that subscribes. It belongs to the main thread. */
final class SourceOptions {
    @Option(
            names = "--from",
            paramLabel = "CONTACT",
            description =
                    "Dial a publisher: HOST:PORT, unix:PATH, a contact line, a contact file, or a folder of them. May be repeated.")
    List<String> from = new ArrayList<>();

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

    @Option(
            names = "--start",
            paramLabel = "WHERE",
            description = "Begin at earliest, latest, a sequence, or an instant such as 2026-03-01T12:00:00Z.")
    @Nullable
    String start;

    @Option(names = "--count", paramLabel = "N", description = "Leave after N events. Fewer is a failure.")
    @Nullable
    Long count;

    @Option(
            names = "--publishers",
            paramLabel = "N",
            description =
                    "When listening or following a folder, exit only after N publishers have finished. Default: 1.")
    int publishers = 1;

    @Mixin
    ManagerOptions manager = new ManagerOptions();

    @Mixin
    TraceOption trace = new TraceOption();

    private List<Contact> contacts = List.of();
    private @Nullable Contact listening;

    /** Checks the options, and returns the manager's settings. */
    AttrList check() {
        listen.orDial("--from", from.isEmpty() ? null : from.get(0));
        contacts = from.stream().map(Contacts::parse).distinct().toList();
        if (count != null && count < 1) {
            throw new InputException("--count must be 1 or more, not " + count);
        } else if (publishers < 1) {
            throw new InputException("--publishers must be 1 or more, not " + publishers);
        } else if (dials() && !followsFolder() && publishers != 1) {
            throw new InputException("--publishers needs --listen or a folder: each --from is exactly one publisher");
        } else if (name != null && name.isEmpty()) {
            throw new InputException("--name must not be empty");
        }
        AttrList settings = manager.settings().merge(listen.settings()).merge(trace.settings());
        settings = atLeastOnce ? settings.with("delivery", "at-least-once") : settings;
        settings = start == null ? settings : settings.with("start", start);
        return name == null ? settings : settings.with("subscriber", name);
    }

    /** Returns whether its place is kept for its next run. Nobody comes back for any other. */
    boolean keepsPlace(Session session) {
        return group != null || session.setting("subscriber").isPresent();
    }

    boolean dials() {
        return !contacts.isEmpty();
    }

    boolean dialsOne() {
        return contacts.size() == 1 && !followsFolder();
    }

    boolean followsFolder() {
        return contacts.stream().anyMatch(Contact::isFolder);
    }

    /** It comes first, as a manager that does not listen would give the subscription its own streams. */
    void listenIfAsked(Session session) {
        listening = dials() ? null : session.listen();
    }

    /** Checks the stream and the filter. */
    SubscriptionBuilder<DynamicEvent> describe(Session session, String stream) {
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
        contacts.forEach(builder::from);
        return builder;
    }

    Subscription<DynamicEvent> subscribe(SubscriptionBuilder<DynamicEvent> builder, String stream) {
        if (dials()) {
            return Messages.ifSlow(
                    "waiting for the publisher of '" + stream + "' at " + String.join(", ", from), builder::open);
        }
        Subscription<DynamicEvent> subscription = builder.open();
        Messages.say("waiting for " + Messages.count(publishers, "publisher") + " of '" + stream + "' at " + listening);
        return subscription;
    }
}
