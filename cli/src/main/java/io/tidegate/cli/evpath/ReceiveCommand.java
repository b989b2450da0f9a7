package io.tidegate.cli.evpath;

import io.tidegate.ClosedException;
import io.tidegate.DynamicEvent;
import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.ManagerOptions;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.base.Subscribers;
import io.tidegate.evpath.EvpathListener;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tidegate evpath receive}. It belongs to the main thread. */
@Command(
        name = "receive",
        customSynopsis = "tidegate evpath receive [--listen ADDR] [--contact-file FILE] [OPTION]...",
        description = {
            "Print the events that EVPath programs send to any stone, and their CM messages, as JSON Lines.",
            "EVPath has no authentication, so it listens on loopback unless told otherwise."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate evpath receive --listen 127.0.0.1:26000 --count 10",
            "  tidegate evpath receive --contact-file run/evpath.contact --senders 4 --quiet \\",
            "      --stream steps --stream-contact-file run/steps.contact"
        })
final class ReceiveCommand implements Callable<Integer> {
    /** With a stream, all other attributes are its manager's. */
    private static final Set<String> LISTENERS_OWN =
            Set.of("address", "advertise", "contact-file", "memory.receive", "evpath.attributes");

    @Option(
            names = "--listen",
            paramLabel = "ADDR",
            description = "Listen on HOST:PORT or INTERFACE:PORT. Default: any loopback port.")
    @Nullable
    String address;

    @Option(names = "--contact-file", paramLabel = "FILE", description = "Write the stone:contact line to FILE.")
    @Nullable
    Path contactFile;

    @Option(names = "--count", paramLabel = "N", description = "Exit after N events. Fewer is a failure.")
    @Nullable
    Long count;

    @Option(
            names = "--senders",
            paramLabel = "N",
            description = "Exit after N senders have disconnected. By default it runs on.")
    int senders = Integer.MAX_VALUE;

    @Option(
            names = "--with-attributes",
            description = "Print {\"attributes\": ..., \"event\": ...}, with the stone and the struct's name.")
    boolean withAttributes;

    @Option(names = "--quiet", description = "With --stream, print no events.")
    boolean quiet;

    @Mixin
    StreamOptions stream = new StreamOptions();

    @Mixin
    ManagerOptions options = new ManagerOptions();

    @Override
    public Integer call() throws IOException {
        if (senders < 1 || (count != null && count < 1)) {
            throw new InputException((senders < 1 ? "--senders" : "--count") + " must be 1 or more");
        }
        AttrList settings = options.settings();
        if (!stream.isWanted()) {
            if (quiet) {
                throw new InputException("--quiet needs --stream, or the events would go nowhere");
            }
            return receive(settings, null);
        }
        AttrList listener = settings;
        for (String name : settings.names()) {
            if (LISTENERS_OWN.contains(name)) {
                settings = settings.without(name);
            } else {
                listener = listener.without(name);
            }
        }
        try (Session session = Session.open(settings.merge(stream.settings()))) {
            return receive(listener, stream.publish(session));
        }
    }

    private int receive(AttrList given, @Nullable Publication<DynamicEvent> publication) throws IOException {
        AttrList settings = address == null ? given : given.with("address", address);
        var forwarder = new Forwarder(!quiet, withAttributes, publication, count == null ? Long.MAX_VALUE : count);
        int status;
        try (EvpathListener listener = EvpathListener.builder()
                .on(DynamicEvent.class, forwarder::forward)
                .listen(contactFile == null ? settings : settings.with("contact-file", contactFile))) {
            forwarder.listener.complete(listener);
            Messages.say("waiting for EVPath senders at " + listener.contact());
            status = awaitEnd(listener, publication);
        }
        RuntimeException failure = forwarder.failure;
        if (failure != null && publication != null && Exit.report(failure) == Exit.DONE) {
            Messages.say("standard output was closed, so the stream is cut short; --quiet prints no events");
            status = Exit.FAILED;
        } else if (failure != null) {
            status = Math.max(status, Exit.report(failure));
        } else if (count != null && forwarder.forwarded < count) {
            Messages.say("the senders left after " + Messages.count(forwarder.forwarded, "event")
                    + ", short of --count " + count);
            status = Exit.FAILED;
        }
        if (publication != null) {
            // A stream that lacks events is not ended, so that no subscriber takes a part for the whole.
            if (status == Exit.DONE) {
                if (forwarder.lastSequence == 0) {
                    Subscribers.await(publication, 1);
                }
                publication.end();
            }
            publication.awaitHandled(forwarder.lastSequence, Units.FOREVER);
        }
        return status;
    }

    private int awaitEnd(EvpathListener listener, @Nullable Publication<DynamicEvent> publication) {
        int status = Exit.DONE;
        while (true) {
            try {
                listener.awaitEnd(senders);
                return status;
            } catch (ClosedException stoppedByItsHandler) {
                return status;
            } catch (TidegateException failure) {
                status = Exit.report(failure);
                if (publication != null) {
                    // Nobody knows how much a lost sender had not sent, which is what a restart says.
                    boolean lost = failure instanceof PeerLostException;
                    publication.reportGap(lost ? 0 : 1, lost);
                }
            }
        }
    }
}
