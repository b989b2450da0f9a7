package io.tidegate.internal.rpc;

import io.tidegate.ClosedException;
import io.tidegate.Connection;
import io.tidegate.EventInfo;
import io.tidegate.FormatException;
import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.Responder;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.internal.rpc.Protocol.Cause;
import io.tidegate.internal.rpc.Protocol.Status;
import io.tidegate.internal.snapshot.Snapshot;
import io.tidegate.internal.snapshot.Snapshots;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The server's end of one line. Each has a subscription of its own, so its handler can wait for its requester and hold
 * up no other. The handler owns what is owed; the lock guards the count of requests.
 */
final class Desk<Q, R> {
    private static final Logger LOG = LoggerFactory.getLogger(Responder.class);

    private final Server<Q, R> server;
    private final Connection connection;
    private final Publication<R> replies;
    private final Publication<Status> statuses;
    private final Queue<Long> skipped = new ArrayDeque<>();
    private final Snapshots<R> snapshots = new Snapshots<>();
    private long seen;
    private volatile @Nullable Subscription<Q> requests;
    private volatile boolean stopped;
    private volatile @Nullable Thread responder;

    /** The stream and the number of an answer that the requester must take before its next request starts. */
    private @Nullable Publication<?> owedOn;

    private long owed;

    Desk(Server<Q, R> server, Protocol.Names names, Connection connection) {
        this.server = server;
        this.connection = connection;
        this.replies = server.manager.publish(names.replies(), server.replyType, Protocol.ANSWERING);
        this.statuses = server.manager.publish(names.statuses(), Status.class, Protocol.ANSWERING);
    }

    void open(String stream) {
        Subscription<Q> subscription = server.manager
                .subscribe(stream, server.requestType, Protocol.SUBSCRIBING)
                .onEvent(this::handle);
        requests = subscription;
        Endings.watch(subscription, this::unreadable, why -> stop());
    }

    void tellClock() {
        try {
            statuses.trySubmit(Status.clockOnly());
        } catch (TidegateException e) {
            LOG.debug("a requester has gone", e);
        }
    }

    boolean isResponder(Thread thread) {
        return thread.equals(responder);
    }

    /** Starts no more requests. */
    void stop() {
        stopped = true;
    }

    /** Lets a running request finish and be answered. */
    void close() {
        stop();
        Endings.finish(requests);
        Endings.finish(replies);
        Endings.finish(statuses);
    }

    private void handle(Q request, EventInfo info) {
        long number = info.sequence();
        count(number);
        awaitOwed();
        if (stopped || !connection.isOpen()) {
            return;
        }
        Long startBy = info.attributes().find(Protocol.START_BY).orElse(null);
        if (startBy != null && System.nanoTime() - startBy > 0) {
            refuse(number, Cause.DEADLINE, "its time ran out before it was started");
            return;
        }
        R reply;
        responder = Thread.currentThread();
        try {
            reply = Objects.requireNonNull(server.responder.respond(request), "the reply is null");
        } catch (Throwable thrown) {
            server.threw(connection.peer(), thrown);
            refuse(number, Cause.HANDLER, "its responder threw " + thrown);
            return;
        } finally {
            responder = null;
        }
        send(number, reply);
    }

    private void send(long number, R reply) {
        try (Snapshot<R> owned = snapshots.adopt(reply)) {
            long sequence = replies.submit(
                    reply, AttrList.empty().with(Protocol.REQUEST, number).with(Protocol.CLOCK, System.nanoTime()));
            if (!owned.blocks().isEmpty()) {
                // Otherwise a stalled requester could fill memory.send, which all share.
                owe(replies, sequence);
            }
        } catch (RuntimeException e) {
            refuse(number, e instanceof FormatException ? Cause.FORMAT : Cause.HANDLER, "its reply was not sent: " + e);
        }
    }

    /** The next reply must not overtake this, as the requester places an unreadable reply by the order of answers. */
    private void refuse(long number, Cause cause, String reason) {
        owe(statuses, tell(number, cause, reason));
    }

    private long tell(long number, Cause cause, String reason) {
        try {
            return statuses.submit(Status.of(number, cause, reason));
        } catch (TidegateException e) {
            LOG.debug("a requester has gone", e);
            stop();
            return 0;
        }
    }

    private void owe(Publication<?> stream, long sequence) {
        owedOn = stream;
        owed = sequence;
    }

    private void awaitOwed() {
        while (owedOn != null && !stopped) {
            try {
                owedOn.awaitHandled(owed, Units.FOREVER);
                owedOn = null;
            } catch (PeerLostException | ClosedException e) {
                stop();
            } catch (TidegateException e) {
                LOG.debug("a requester could not read a reply, and has failed its request", e);
            }
        }
    }

    private synchronized void count(long number) {
        if (number - seen + skipped.size() > Protocol.WINDOW) {
            LOG.warn(
                    "requester {} sent more requests at once than it may",
                    connection.peer().name());
            stop();
            return;
        }
        while (++seen < number) {
            skipped.add(seen);
        }
    }

    /** The handler never sees such a request. Failures are reported in order, so it is the first that it has missed. */
    private void unreadable(TidegateException why) {
        long number;
        synchronized (this) {
            number = skipped.isEmpty() ? ++seen : skipped.remove();
        }
        tell(number, why instanceof FormatException ? Cause.FORMAT : Cause.OTHER, String.valueOf(why.getMessage()));
    }
}
