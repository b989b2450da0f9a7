package io.tidegate.internal.rpc;

import io.tidegate.ClosedException;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.PeerLostException;
import io.tidegate.Requester;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.rpc.Protocol.Cause;
import io.tidegate.internal.rpc.Protocol.Status;
import io.tidegate.internal.snapshot.Snapshot;
import io.tidegate.internal.snapshot.Snapshots;
import io.tidegate.internal.task.Helpers;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A requester: its open calls, and the line that carries them. Its lock guards both, and is never held in a wait. */
final class Client<Q, R> implements Requester<Q, R> {
    /** Moments further apart than this cannot be compared on a monotonic clock. */
    private static final long FOREVER_NANOS = Long.MAX_VALUE / 2;

    /** The pause before dialling again, lest a tiny {@code connect-timeout} make that a busy loop. */
    private static final Duration PAUSE = Duration.ofMillis(50);

    private final Services services;
    private final Contact server;
    private final String service;
    private final Class<Q> requestType;
    private final Class<R> replyType;
    private final Set<Call<Q, R>> waiting = new LinkedHashSet<>();
    private final Snapshots<Q> requests = new Snapshots<>();
    private final Snapshots<R> replies = new Snapshots<>();
    private @Nullable Attempt current;
    private String lastDial = "";
    private boolean closed;

    Client(Services services, Contact server, String service, Class<Q> requestType, Class<R> replyType) {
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
        var call = new Call<Q, R>(Deadline.nanos(timeout));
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

    private void start(Call<Q, R> call, Q request, Duration timeout) {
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
            current = new Attempt();
            Helpers.run(current::open);
        }
    }

    private synchronized void expire(Call<Q, R> call, Duration timeout) {
        String state = !waiting.remove(call)
                ? "it may have been executed"
                : current != null && current.clock.isKnown()
                        ? "it was not sent, as earlier requests were in the way"
                        : "it was not sent, as the service was not reached" + lastDial;
        call.fail(new DeadlineException(
                "no reply from " + who() + " within " + Units.formatDuration(timeout) + "; " + state));
    }

    /** The future's holder may have completed it. */
    private synchronized void forget(Call<Q, R> call) {
        waiting.remove(call);
        call.settle();
    }

    @Override
    public void close() {
        Attempt last;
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
                TidegateException unheard = unanswered ? last.line.withdraw() : null;
                last.end(new ClosedException("the requester of " + who() + " was closed", unheard));
                last.line.close();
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

    /** One line, and the calls that were sent on it. A call that has timed out stays here until it is answered. */
    private final class Attempt implements Line.Owner<R> {
        final Line<Q, R> line = new Line<>(services.manager, service, this);
        final TreeMap<Long, Call<Q, R>> sent = new TreeMap<>();
        final ServerClock clock = new ServerClock();
        private boolean full;
        private boolean over;

        void open() {
            try {
                line.open(server, requestType, replyType);
            } catch (DeadlineException | PeerLostException e) {
                lost(String.valueOf(e.getMessage()));
            } catch (RuntimeException e) {
                end(e);
                line.close();
            }
        }

        /** Needs the lock. */
        @SuppressWarnings("FutureReturnValueIgnored") // it cannot fail
        boolean trySend(Call<Q, R> call, Q request) {
            if (full || !clock.isKnown() || sent.size() >= Protocol.WINDOW) {
                return false;
            }
            AttrList attributes = call.timeoutNanos > FOREVER_NANOS
                    ? AttrList.empty()
                    : AttrList.empty().with(Protocol.START_BY, clock.atServer(call.madeAt + call.timeoutNanos));
            long number = line.trySend(request, attributes);
            full = number == 0;
            if (full) {
                line.whenRoom().whenCompleteAsync((unused, failure) -> roomAgain(), Helpers::run);
            } else {
                sent.put(number, call);
            }
            return !full;
        }

        private void roomAgain() {
            synchronized (Client.this) {
                full = false;
                sendWaiting();
            }
        }

        private void sendWaiting() {
            while (!over && !waiting.isEmpty()) {
                Call<Q, R> call = waiting.iterator().next();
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
            synchronized (Client.this) {
                clock.read(serverNanos, System.nanoTime());
                Call<Q, R> call = sent.remove(request);
                if (call == null) {
                    kept.close();
                } else {
                    call.succeed(kept);
                }
                sendWaiting();
            }
        }

        @Override
        public void told(Status status) {
            synchronized (Client.this) {
                clock.read(status.clock(), System.nanoTime());
                lastDial = "";
                if (status.cause() != Cause.NONE) {
                    Call<Q, R> call = sent.remove(status.request());
                    if (call != null) {
                        call.fail(status.exception(who()));
                    } else {
                        // An unreadable reply overtook this status and was blamed on its request, so they swap.
                        unreadable(status.exception(who()));
                    }
                }
                sendWaiting();
            }
        }

        /** Such a reply shows no attributes. Answers come in order, so it is that of the oldest call. */
        @Override
        public void unreadable(TidegateException why) {
            synchronized (Client.this) {
                Map.Entry<Long, Call<Q, R>> oldest = sent.pollFirstEntry();
                if (oldest != null) {
                    oldest.getValue().fail(why);
                }
                sendWaiting();
            }
        }

        /** Calls outlive a line that never worked, as the server may be yet to start. */
        @Override
        public void lost(String why) {
            synchronized (Client.this) {
                if (clock.isKnown() || closed) {
                    end(new PeerLostException("lost " + who() + ": " + why));
                } else if (!over) {
                    over = true;
                    current = null;
                    lastDial = ": " + why;
                    services.timers.after(PAUSE, Client.this::dialIfNeeded);
                }
            }
            Helpers.run(line::close);
        }

        void end(RuntimeException failure) {
            synchronized (Client.this) {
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
