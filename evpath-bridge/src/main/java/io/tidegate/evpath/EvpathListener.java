package io.tidegate.evpath;

import io.tidegate.ClosedException;
import io.tidegate.DeadlineException;
import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.HandlerException;
import io.tidegate.PeerLostException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.evpath.net.Route;
import io.tidegate.evpath.net.Server;
import io.tidegate.evpath.wire.Contacts;
import io.tidegate.internal.format.Codecs;
import io.tidegate.stone.Sink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Receives the events and CM messages of C EVPath programs, to which it is an EVPath manager. Anyone who can reach its
 * port can send, so it listens on loopback unless {@code address} says otherwise.
 *
 * <pre>{@code
 * try (var listener = EvpathListener.builder()
 *         .on(Step.class, steps::submit)   // a publication, a graph's entry or any handler
 *         .listen(AttrList.parse("contact-file=run/evpath.contact"))) {
 *     listener.awaitEnd(1);
 * }
 * }</pre>
 *
 * <p>An event's attributes are the sender's, with {@code evpath.struct}, the name of its struct, and {@code
 * evpath.stone}, which a CM message lacks.
 *
 * <p><b>Threads.</b> Any thread may call any method. Handlers run one at a time, on the listener's thread. They may
 * block, which holds every sender back.
 *
 * <p><b>Ownership.</b> Events are the handler's to keep. The listener's thread does not keep the JVM alive.
 */
public final class EvpathListener implements AutoCloseable {
    private final Server server;

    private EvpathListener(Server server) {
        this.server = server;
    }

    /** {@return a builder with no handlers yet} */
    public static Builder builder() {
        return new Builder();
    }

    /** {@return the <code>stone:contact</code> line for senders} Its stone is that of the first pattern, or else 0. */
    public String contact() {
        return Contacts.format(server.contact());
    }

    /**
     * Waits until this many senders in all have disconnected, and their events are handled. EVPath has no goodbye, so a
     * sender that dies between two events looks like one that has finished. Each failure below is logged, and thrown
     * once; the listener goes on, and may be waited for again.
     *
     * @throws FormatException if an event could not be read
     * @throws HandlerException if a handler threw
     * @throws PeerLostException if a connection broke, or ended in the middle of an event
     * @throws ClosedException if the listener was closed first
     * @throws TidegateException if no handler wanted an event
     */
    public void awaitEnd(int senders) {
        awaitEnd(senders, Units.FOREVER);
    }

    /** As {@link #awaitEnd(int)}, but throws {@link DeadlineException} after {@code timeout}. */
    public void awaitEnd(int senders, Duration timeout) {
        server.awaitEnd(senders, timeout);
    }

    /**
     * Disconnects all senders. A handler that is running has {@code close-timeout} to finish its event, and may itself
     * call this. Closing twice is harmless.
     */
    @Override
    public void close() {
        server.close();
    }

    /** Collects handlers, of which each event goes to the first that wants it. It belongs to one thread. */
    public static final class Builder {
        private final List<Route<?>> routes = new ArrayList<>();

        private Builder() {}

        /** Adds a handler for every event and message, whatever its stone and struct. */
        public <T> Builder on(Class<T> type, Sink.WithAttributes<? super T> handler) {
            return on(AttrList.empty(), type, handler);
        }

        /**
         * Adds a handler for the events whose attributes {@linkplain AttrList#matches match} a pattern, such as {@code
         * evpath.stone=1} or {@code evpath.struct=step}.
         *
         * @param type a record, whose fields are matched by name as on any stream, or {@link DynamicEvent}
         * @throws FormatException if it is neither
         */
        public <T> Builder on(AttrList pattern, Class<T> type, Sink.WithAttributes<? super T> handler) {
            Codecs.check(type);
            routes.add(new Route<>(
                    Objects.requireNonNull(pattern, "pattern"), type, Objects.requireNonNull(handler, "handler")));
            return this;
        }

        /**
         * Starts to listen.
         *
         * @param settings {@code address}, {@code advertise}, {@code contact-file}, {@code memory.receive}, {@code
         *     peer-timeout}, {@code close-timeout}; and {@code evpath.attributes}, the names of the attributes that
         *     senders set, of which only hashes travel
         * @throws IllegalStateException if there is no handler
         */
        public EvpathListener listen(AttrList settings) {
            if (routes.isEmpty()) {
                throw new IllegalStateException("an EVPath listener needs a handler; add one with on(...)");
            }
            return new EvpathListener(Server.start(routes, settings));
        }
    }
}
