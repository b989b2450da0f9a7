package io.tidegate.cli.stream;

import io.tidegate.Contact;
import io.tidegate.DynamicEvent;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.ListenOptions;
import io.tidegate.cli.base.ManagerOptions;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.base.Subscribers;
import io.tidegate.cli.base.TraceOption;
import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of a command that publishes, by which it meets its subscribers. It belongs to the main thread. */
final class TargetOptions {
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
    ManagerOptions manager = new ManagerOptions();

    @Mixin
    TraceOption trace = new TraceOption();

    boolean isGiven() {
        return to != null || !listen.settings().isEmpty();
    }

    /** Checks the options, and returns the manager's settings. */
    AttrList check() {
        Optional<Contact> subscriber = listen.orDial("--to", to);
        if (waitFor < 0) {
            throw new InputException("--wait-for must be 0 or more, not " + waitFor);
        }
        if (subscriber.isPresent() && waitFor != 1) {
            throw new InputException("--wait-for needs --listen: with --to there is exactly one subscriber");
        }
        AttrList settings =
                manager.senderSettings("sub").merge(listen.settings()).merge(trace.settings());
        return name == null ? settings : settings.with("name", name);
    }

    /** Returns once each publication has its subscribers. */
    void meet(Session session, Collection<Publication<DynamicEvent>> publications) {
        Contact contact = to == null ? session.listen() : Contact.parse(to);
        for (Publication<DynamicEvent> publication : publications) {
            String stream = publication.stream();
            if (to != null) {
                Messages.ifSlow(
                        "waiting for a subscriber to '" + stream + "' at " + to, () -> publication.connect(contact));
            } else if (waitFor == 0) {
                Messages.say("publishing '" + stream + "' at " + contact);
            } else {
                Messages.say(
                        "waiting for " + Messages.count(waitFor, "subscriber") + " to '" + stream + "' at " + contact);
                Subscribers.await(publication, waitFor);
            }
        }
    }
}
