package io.tidegate.internal.rpc;

import io.tidegate.ClosedException;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Handler;
import io.tidegate.Notice;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.internal.rpc.RpcProtocol.ControlEvent;
import io.tidegate.internal.rpc.RpcProtocol.ControlStep;
import io.tidegate.internal.rpc.RpcProtocol.RequestStatus;
import io.tidegate.internal.rpc.RpcProtocol.RpcStreamNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A requester's ends of its four streams to a service. One thread opens it; any may use or close it. */
final class RequesterStreams<Q, R> {
    /** How long closing waits for the server to confirm that it will start no more requests. */
    private static final Duration WITHDRAWAL = Duration.ofSeconds(2);

    private final ConnectionManager manager;
    private final RpcStreamNames names;
    private final AnswerListener<R> listener;
    private final List<Runnable> closers = new ArrayList<>();
    private final AtomicInteger unended = new AtomicInteger(2);
    private volatile @Nullable Publication<ControlEvent> control;
    private volatile @Nullable Publication<Q> requests;
    private volatile boolean joined;
    private boolean closed;

    /** Is told of what arrives, on any thread. */
    interface AnswerListener<R> {
        void replied(long request, long clock, R reply);

        void told(RequestStatus status);

        /** The next reply could not be read. */
        void unreadable(TidegateException why);

        void lost(String why);
    }

    RequesterStreams(ConnectionManager manager, String service, AnswerListener<R> listener) {
        this.manager = manager;
        this.names = new RpcStreamNames(service, UUID.randomUUID().toString());
        this.listener = listener;
    }

    /** Dials, and waits for the service. The first status then says that requests may be sent. */
    void open(Contact server, Class<Q> requestType, Class<R> replyType) {
        onClose(manager.onNotice(this::noticed)::close);
        Publication<ControlEvent> steps = publish(names.control(), ControlEvent.class, RpcProtocol.CONTROLLING);
        steps.connect(server);
        steps.awaitHandled(steps.submit(new ControlEvent(ControlStep.OPEN)), Units.FOREVER);
        control = steps;
        Subscription<R> replies = subscribe(server, names.replies(), replyType, (reply, info) -> {
            AttrList attributes = info.attributes();
            listener.replied(attributes.get(RpcProtocol.REQUEST), attributes.get(RpcProtocol.CLOCK), reply);
        });
        Subscription<RequestStatus> statuses =
                subscribe(server, names.statuses(), RequestStatus.class, (status, info) -> {
                    // An earlier status would let requests be sent before their stream exists.
                    if (joined) {
                        listener.told(status);
                    }
                });
        Publication<Q> own = publish(names.requests(), requestType, RpcProtocol.ASKING);
        own.connect(server);
        requests = own;
        joined = true;
        // Answers that were sent before a loss still count, so it is reported only once both streams have ended.
        Consumer<String> over = why -> {
            if (unended.decrementAndGet() == 0) {
                listener.lost(why);
            }
        };
        StreamClosing.watch(replies, listener::unreadable, over);
        StreamClosing.watch(statuses, why -> listener.lost(String.valueOf(why.getMessage())), over);
        steps.submit(new ControlEvent(ControlStep.READY));
    }

    /** Returns the request's number, or 0 if there is no room. */
    long trySend(Q request, AttrList attributes) {
        return Objects.requireNonNull(requests).trySubmit(request, attributes);
    }

    CompletableFuture<?> whenRoom() {
        return Objects.requireNonNull(requests).whenRoom();
    }

    /** Tells the server to start no more requests. Returns why it may not have heard, if so. */
    @Nullable
    TidegateException withdraw() {
        Publication<ControlEvent> steps = control;
        try {
            if (steps != null) {
                steps.awaitHandled(steps.submit(new ControlEvent(ControlStep.CLOSE), WITHDRAWAL), WITHDRAWAL);
            }
            return null;
        } catch (TidegateException e) {
            return e;
        }
    }

    void close() {
        List<Runnable> all;
        synchronized (this) {
            closed = true;
            all = List.copyOf(closers);
            closers.clear();
        }
        all.forEach(Runnable::run);
    }

    /** While the streams open, this is the only sign that the service has gone. */
    private void noticed(Notice notice) {
        boolean gone = notice.kind() == Notice.Kind.SUBSCRIBER_LOST || notice.kind() == Notice.Kind.SUBSCRIBER_LEFT;
        if (gone && !joined && notice.stream().filter(names.control()::equals).isPresent()) {
            listener.lost(notice.toString());
        }
    }

    private <T> Publication<T> publish(String stream, Class<T> type, AttrList settings) {
        Publication<T> publication = manager.publish(stream, type, settings);
        onClose(() -> StreamClosing.finish(publication));
        return publication;
    }

    private <T> Subscription<T> subscribe(Contact server, String stream, Class<T> type, Handler.WithInfo<T> handler) {
        Subscription<T> subscription = manager.subscribe(stream, type, RpcProtocol.SUBSCRIBING)
                .from(server)
                .onEvent(handler);
        onClose(() -> StreamClosing.finish(subscription));
        return subscription;
    }

    private void onClose(Runnable closer) {
        synchronized (this) {
            if (!closed) {
                closers.add(closer);
                return;
            }
        }
        closer.run();
        throw new ClosedException("the streams to service " + names.service() + " were closed as they opened");
    }
}
