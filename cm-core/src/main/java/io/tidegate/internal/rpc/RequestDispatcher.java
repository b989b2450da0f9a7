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
import io.tidegate.internal.format.Snapshot;
import io.tidegate.internal.format.Snapshots;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.rpc.RpcProtocol.RequestStatus;
import io.tidegate.internal.rpc.RpcProtocol.StatusCause;
import io.tidegate.internal.task.Helpers;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Executes one requester's requests. Each has a subscription of its own, so its handler can wait for its requester and
 * hold up no other. The handler starts requests, on helpers if several may run; the lock guards their count.
 */
final class RequestDispatcher<Q, R> {
    private static final Logger LOG = LoggerFactory.getLogger(Responder.class);

    private final RpcService<Q, R> server;
    private final Connection connection;
    private final Publication<R> replies;
    private final Publication<RequestStatus> statuses;
    private final Queue<Long> skipped = new ArrayDeque<>();
    private final Snapshots<R> snapshots = new Snapshots<>();
    private final Snapshots<Q> requestSnapshots = new Snapshots<>();
    private final Set<Thread> responders = ConcurrentHashMap.newKeySet();
    private final Semaphore permits;
    private long seen;
    private volatile @Nullable Subscription<Q> requests;
    private volatile boolean stopped;

    /** The latest reply with blocks. No request starts until it is taken, or a stalled peer could fill memory.send. */
    private final AtomicLong replyWithBlocks = new AtomicLong();

    RequestDispatcher(RpcService<Q, R> server, RpcProtocol.RpcStreamNames names, Connection connection) {
        this.server = server;
        this.connection = connection;
        this.permits = new Semaphore(server.definition.concurrency());
        this.replies = server.manager.publish(names.replies(), server.definition.replyType(), RpcProtocol.ANSWERING);
        this.statuses = server.manager.publish(names.statuses(), RequestStatus.class, RpcProtocol.ANSWERING);
    }

    void open(String stream) {
        requests = server.manager
                .subscribe(stream, server.definition.requestType(), RpcProtocol.SUBSCRIBING)
                .onEvent(this::handle);
        StreamClosing.watch(requests, this::unreadable, why -> stop());
    }

    void tellClock() {
        try {
            statuses.trySubmit(RequestStatus.of(0, StatusCause.NONE, ""));
        } catch (TidegateException e) {
            LOG.debug("a requester has gone", e);
        }
    }

    boolean isResponder(Thread thread) {
        return responders.contains(thread);
    }

    /** Starts no more requests. */
    void stop() {
        stopped = true;
    }

    /** Lets running requests finish and be answered. */
    void close() {
        stop();
        Deadline deadline = Deadline.after(server.definition.closeTimeout());
        StreamClosing.finish(requests);
        try {
            if (permits.tryAcquire(server.definition.concurrency(), deadline.remaining(), TimeUnit.NANOSECONDS)) {
                permits.release(server.definition.concurrency());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        StreamClosing.finish(replies);
        StreamClosing.finish(statuses);
    }

    private void handle(Q request, EventInfo info) {
        long number = info.sequence();
        Long startBy = info.attributes().find(RpcProtocol.START_BY).orElse(null);
        count(number);
        boolean inline = server.definition.concurrency() == 1;
        // A helper outlives this call, after which the subscription closes the request's blocks.
        Snapshot<Q> held = inline ? new Snapshot<>(request, List.of()) : requestSnapshots.retain(request);
        Executor executor = inline ? Runnable::run : Helpers::run;
        permits.acquireUninterruptibly();
        executor.execute(() -> {
            try (held) {
                execute(number, held.event(), startBy);
            } finally {
                responders.remove(Thread.currentThread());
                permits.release();
            }
        });
    }

    private void execute(long number, Q request, @Nullable Long startBy) {
        awaitReplyWithBlocks();
        if (stopped || !connection.isOpen()) {
            return;
        }
        if (startBy != null && System.nanoTime() - startBy > 0) {
            tell(number, StatusCause.DEADLINE, "its time ran out before it was started");
            return;
        }
        responders.add(Thread.currentThread());
        try {
            send(number, Objects.requireNonNull(server.definition.responder().respond(request), "the reply is null"));
        } catch (Throwable thrown) {
            server.threw(connection.peer(), thrown);
            tell(number, StatusCause.HANDLER, "its responder threw " + thrown);
        }
    }

    private void send(long number, R reply) {
        AttrList attributes = AttrList.empty().with(RpcProtocol.REQUEST, number);
        try (Snapshot<R> owned = snapshots.adopt(reply)) {
            // The statuses must list the requests in the order of their replies.
            synchronized (replyWithBlocks) {
                long sequence = replies.submit(reply, attributes.with(RpcProtocol.CLOCK, System.nanoTime()));
                if (!owned.blocks().isEmpty()) {
                    replyWithBlocks.set(sequence);
                }
                tell(number, StatusCause.REPLIED, "");
            }
        } catch (RuntimeException e) {
            StatusCause cause = e instanceof FormatException ? StatusCause.FORMAT : StatusCause.HANDLER;
            tell(number, cause, "its reply was not sent: " + e);
        }
    }

    private void tell(long number, StatusCause cause, String reason) {
        try {
            statuses.submit(RequestStatus.of(number, cause, reason));
        } catch (TidegateException e) {
            LOG.debug("a requester has gone", e);
            stop();
        }
    }

    private void awaitReplyWithBlocks() {
        for (long sequence = replyWithBlocks.get(); sequence > 0 && !stopped; sequence = replyWithBlocks.get()) {
            try {
                replies.awaitHandled(sequence, Units.FOREVER);
                replyWithBlocks.compareAndSet(sequence, 0);
            } catch (PeerLostException | ClosedException e) {
                stop();
            } catch (TidegateException e) {
                LOG.debug("a requester could not read a reply, and has failed its request", e);
            }
        }
    }

    private synchronized void count(long number) {
        if (number - seen + skipped.size() > RpcProtocol.WINDOW) {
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

    /** An unreadable request shows no number. Failures come in order, so it is the first that the handler skipped. */
    private void unreadable(TidegateException why) {
        long number;
        synchronized (this) {
            number = skipped.isEmpty() ? ++seen : skipped.remove();
        }
        StatusCause cause = why instanceof FormatException ? StatusCause.FORMAT : StatusCause.OTHER;
        tell(number, cause, String.valueOf(why.getMessage()));
    }
}
