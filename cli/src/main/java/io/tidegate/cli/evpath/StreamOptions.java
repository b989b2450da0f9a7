package io.tidegate.cli.evpath;

import io.tidegate.Contact;
import io.tidegate.DynamicEvent;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Session;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that republish EVPath's events as a stream. Filled in by the parser, then read on the same thread. */
final class StreamOptions {
    @Option(
            names = "--stream",
            paramLabel = "NAME",
            description = "Also publish the events as this stream, once it has a subscriber.")
    @Nullable
    String name;

    @Option(names = "--stream-to", paramLabel = "CONTACT", description = "Dial the stream's subscriber.")
    @Nullable
    String to;

    @Option(names = "--stream-listen", paramLabel = "ADDR", description = "Listen for the stream's subscribers.")
    @Nullable
    String address;

    @Option(
            names = "--stream-contact-file",
            paramLabel = "FILE",
            description = "Listen for them, and write the stream's contact to FILE.")
    @Nullable
    Path contactFile;

    /** Checks the options, and returns whether there is to be a stream. */
    boolean isWanted() {
        boolean listens = address != null || contactFile != null;
        if (name == null && (listens || to != null)) {
            throw new InputException("name the stream with --stream NAME");
        } else if (name != null && listens == (to != null)) {
            throw new InputException(
                    "--stream needs either --stream-to CONTACT to dial its subscriber, or --stream-listen ADDR or --stream-contact-file FILE to wait for one");
        }
        return name != null;
    }

    AttrList settings() {
        AttrList settings =
                address == null ? AttrList.empty() : AttrList.empty().with("address", address);
        return contactFile == null ? settings : settings.with("contact-file", contactFile);
    }

    /** Publishes the stream, and listens or dials. */
    Publication<DynamicEvent> publish(Session session) {
        Publication<DynamicEvent> publication =
                session.manager().publish(Objects.requireNonNull(name), DynamicEvent.class);
        if (to != null) {
            Contact subscriber = Contact.parse(to);
            Messages.ifSlow(
                    "waiting for a subscriber to '" + name + "' at " + to, () -> publication.connect(subscriber));
        } else {
            Messages.say("waiting for 1 subscriber to '" + name + "' at " + session.listen());
        }
        return publication;
    }
}
