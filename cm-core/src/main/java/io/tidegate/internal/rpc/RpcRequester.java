package io.tidegate.internal.rpc;

import io.tidegate.ClosedException;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.PeerLostException;
import io.tidegate.Requester;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.internal.format.Snapshot;
import io.tidegate.internal.format.Snapshots;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.rpc.RpcProtocol.RequestStatus;
import io.tidegate.internal.rpc.RpcProtocol.StatusCause;
import io.tidegate.internal.task.Helpers;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A requester: its open requests, and the streams that carry them. Its lock guards both, and no wait holds it. */
final class RpcRequester<Q, R> implements Requester<Q, R> {
    /** Moments further apart than this cannot be compared on a monotonic clock. */
    private static final long FOREVER_NANOS = Long.MAX_VALUE / 2;

    /** The pause before dialling again, so that a tiny {@code connect-timeout} makes no busy loop. */
    private static final Duration PAUSE = Duration.ofMillis(50);

    private final Services services;
    private final Contact server;
    private final String service;
    private final Class<Q> requestType;
    private final Class<R> replyType;
    private final Set<PendingRequest<Q, R>> waiting = new LinkedHashSet<>();
    private final Snapshots<Q> requests = new Snapshots<>();
    private final Snapshots<R> replies = new Snapshots<>();
    private @Nullable SentRequests current;
    private String lastDial = "";
    private boolean closed;

    RpcRequester(Services services, Contact server, String service, Class<Q> requestType, Class<R> replyType) {
        this.services = services;
        this.server = Objects.requireNonNull(server, "server");
        this.service = service;
        this.requestType = requestType;
        this.replyType = replyType;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // the callback only tidies up
    public CompletableFuture<R> request(Q request, Duration timeout) {
        Objects.requireNonNull(request, "request");
        var call = new PendingRequest<Q, R>(Deadline.nanos(timeout));
        synchronized (this) {
            try {
                start(call, request, timeout);
            } catch (RuntimeException e) {
                call.fail(e);
            }
        }
        call.future.whenComplete((reply, failure) -> forget(call));
        return call.future;
    }

    private void start(PendingRequest<Q, R> call, Q request, Duration timeout) {
        if (closed) {
            throw new ClosedException("the requester of " + who() + " is closed");
        }
        call.expiry = services.timers.after(timeout, () -> expire(call, timeout));
        if (current == null || !waiting.isEmpty() || !current.trySend(call, request)) {
            call.unsent = requests.copy(request);
            waiting.add(call);
            dialIfNeeded();
        }
    }

    private synchronized void dialIfNeeded() {
        if (current == null && !waiting.isEmpty()) {
            current = new SentRequests();
            Helpers.run(current::open);
        }
    }

    private synchronized void expire(PendingRequest<Q, R> call, Duration timeout) {
        String state = !waiting.remove(call)
                ? "it may have been executed"
                : current != null && current.clock.isKnown()
                        ? "it was not sent, as earlier requests were in the way"
                        : "it was not sent, as the service was not reached" + lastDial;
        call.fail(new DeadlineException(
                "no reply from " + who() + " within " + Units.formatDuration(timeout) + "; " + state));
    }

    /** Also runs when the program cancels or completes the future itself. */
    private synchronized void forget(PendingRequest<Q, R> call) {
        waiting.remove(call);
        call.settle();
    }

    @Override
    public void close() {
        SentRequests last;
        boolean unanswered;
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            last = current;
            unanswered = last != null && !last.sent.isEmpty();
            failWaiting(new ClosedException("the requester of " + who() + " was closed"));
        }
        if (last != null) {
            services.awaitIfAllowed(() -> {
                TidegateException unheard = unanswered ? last.streams.withdraw() : null;
                last.end(new ClosedException("the requester of " + who() + " was closed", unheard));
                last.streams.close();
            });
        }
        services.forget(this);
    }

    private void failWaiting(RuntimeException failure) {
        waiting.forEach(call -> call.fail(failure));
        waiting.clear();
    }

    private String who() {
        return "service " + service + " at " + server;
    }

    /** One set of streams, and the requests sent on it. One that has timed out stays here until it is answered. */
    private final class SentRequests implements RequesterStreams.AnswerListener<R> {
        final RequesterStreams<Q, R> streams = new RequesterStreams<>(services.manager, service, this);
        final Map<Long, PendingRequest<Q, R>> sent = new HashMap<>();
        final ServerClock clock = new ServerClock();
        private final Queue<Long> replyOrder = new ArrayDeque<>();
        private final Queue<TidegateException> unreadableReplies = new ArrayDeque<>();
        private boolean full;
        private boolean over;

        void open() {
            try {
                streams.open(server, requestType, replyType);
            } catch (DeadlineException | PeerLostException e) {
                lost(String.valueOf(e.getMessage()));
            } catch (RuntimeException e) {
                end(e);
                streams.close();
            }
        }

        /** Needs the lock. */
        @SuppressWarnings("FutureReturnValueIgnored") // it cannot fail
        boolean trySend(PendingRequest<Q, R> call, Q request) {
            if (full || !clock.isKnown() || sent.size() >= RpcProtocol.WINDOW) {
                return false;
            }
            AttrList attributes = call.timeoutNanos > FOREVER_NANOS
                    ? AttrList.empty()
                    : AttrList.empty().with(RpcProtocol.START_BY, clock.atServer(call.madeAt + call.timeoutNanos));
            long number = streams.trySend(request, attributes);
            full = number == 0;
            if (full) {
                streams.whenRoom().whenCompleteAsync((unused, failure) -> roomAgain(), Helpers::run);
            } else {
                sent.put(number, call);
            }
            return !full;
        }

        private void roomAgain() {
            synchronized (RpcRequester.this) {
                full = false;
                sendWaiting();
            }
        }

        private void sendWaiting() {
            while (!over && !waiting.isEmpty()) {
                PendingRequest<Q, R> call = waiting.iterator().next();
                try {
                    if (call.isOpen()
                            && !trySend(
                                    call, Objects.requireNonNull(call.unsent).event())) {
                        return;
                    }
                } catch (RuntimeException e) {
                    call.fail(e);
                }
                call.dropRequest();
                waiting.remove(call);
            }
        }

        @Override
        public void replied(long request, long serverNanos, R reply) {
            Snapshot<R> kept = replies.retain(reply);
            synchronized (RpcRequester.this) {
                clock.read(serverNanos, System.nanoTime());
                PendingRequest<Q, R> call = sent.remove(request);
                if (call == null) {
                    kept.close();
                } else {
                    call.succeed(kept);
                }
                matchReplies();
            }
        }

        @Override
        public void told(RequestStatus status) {
            synchronized (RpcRequester.this) {
                clock.read(status.clock(), System.nanoTime());
                lastDial = "";
                if (status.cause() == StatusCause.REPLIED) {
                    replyOrder.add(status.request());
                } else if (sent.containsKey(status.request())) {
                    sent.remove(status.request()).fail(status.exception(who()));
                }
                matchReplies();
            }
        }

        @Override
        public void unreadable(TidegateException why) {
            synchronized (RpcRequester.this) {
                unreadableReplies.add(why);
                matchReplies();
            }
        }

        /** An unreadable reply shows no request number. It answers the first open request in the order of replies. */
        private void matchReplies() {
            while (!replyOrder.isEmpty() && (!unreadableReplies.isEmpty() || !sent.containsKey(replyOrder.peek()))) {
                PendingRequest<Q, R> call = sent.remove(replyOrder.remove());
                if (call != null) {
                    call.fail(unreadableReplies.remove());
                }
            }
            sendWaiting();
        }

        /** If the service was never reached, requests go on waiting, as the server may be yet to start. */
        @Override
        public void lost(String why) {
            synchronized (RpcRequester.this) {
                if (clock.isKnown() || closed) {
                    end(new PeerLostException("lost " + who() + ": " + why));
                } else if (!over) {
                    over = true;
                    current = null;
                    lastDial = ": " + why;
                    services.timers.after(PAUSE, RpcRequester.this::dialIfNeeded);
                }
            }
            Helpers.run(streams::close);
        }

        void end(RuntimeException failure) {
            synchronized (RpcRequester.this) {
                if (!over) {
                    over = true;
                    current = null;
                    sent.values().forEach(call -> call.fail(failure));
                    sent.clear();
                    failWaiting(failure);
                }
            }
        }
    }
}
