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
import io.tidegate.internal.rpc.Protocol.Control;
import io.tidegate.internal.rpc.Protocol.Names;
import io.tidegate.internal.rpc.Protocol.Status;
import io.tidegate.internal.rpc.Protocol.Step;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The requester's ends of a line's streams. One thread opens it; any may use or close it. */
final class Line<Q, R> {
    /** How long closing waits for the server to confirm that it will start no more requests. */
    private static final Duration WITHDRAWAL = Duration.ofSeconds(2);

    private final ConnectionManager manager;
    private final Names names;
    private final Owner<R> owner;
    private final List<Runnable> closers = new ArrayList<>();
    private final AtomicInteger unended = new AtomicInteger(2);
    private volatile @Nullable Publication<Control> control;
    private volatile @Nullable Publication<Q> requests;
    private volatile boolean joined;
    private boolean closed;

    /** Hears what a line brings, on any thread. */
    interface Owner<R> {
        void replied(long request, long clock, R reply);

        void told(Status status);

        /** The next reply could not be read. */
        void unreadable(TidegateException why);

        void lost(String why);
    }

    Line(ConnectionManager manager, String service, Owner<R> owner) {
        this.manager = manager;
        this.names = new Names(service, UUID.randomUUID().toString());
        this.owner = owner;
    }

    /** Dials, and waits for the service. The first status then says that requests may be sent. */
    void open(Contact server, Class<Q> requestType, Class<R> replyType) {
        keep(manager.onNotice(this::noticed)::close);
        Publication<Control> steps = publish(names.control(), Control.class, Protocol.CONTROLLING);
        steps.connect(server);
        steps.awaitHandled(steps.submit(new Control(Step.OPEN)), Units.FOREVER);
        control = steps;
        Subscription<R> replies = subscribe(server, names.replies(), replyType, (reply, info) -> {
            AttrList attributes = info.attributes();
            owner.replied(attributes.get(Protocol.REQUEST), attributes.get(Protocol.CLOCK), reply);
        });
        Subscription<Status> statuses =
                subscribe(server, names.statuses(), Status.class, (status, info) -> told(status));
        Publication<Q> own = publish(names.requests(), requestType, Protocol.ASKING);
        own.connect(server);
        requests = own;
        joined = true;
        // Answers that were sent before a loss still count, so the line lasts until both streams have run dry.
        Consumer<String> over = why -> {
            if (unended.decrementAndGet() == 0) {
                owner.lost(why);
            }
        };
        Endings.watch(replies, owner::unreadable, over);
        Endings.watch(statuses, why -> owner.lost(String.valueOf(why.getMessage())), over);
        steps.submit(new Control(Step.READY));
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
        Publication<Control> steps = control;
        try {
            if (steps != null) {
                steps.awaitHandled(steps.submit(new Control(Step.CLOSE), WITHDRAWAL), WITHDRAWAL);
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

    /** A status lets requests be sent. An early one tells only the time, or of a refusal that opening throws. */
    private void told(Status status) {
        if (joined) {
            owner.told(status);
        }
    }

    /** While the line opens, this is the only sign that the service has gone. */
    private void noticed(Notice notice) {
        boolean gone = notice.kind() == Notice.Kind.SUBSCRIBER_LOST || notice.kind() == Notice.Kind.SUBSCRIBER_LEFT;
        if (gone && !joined && notice.stream().filter(names.control()::equals).isPresent()) {
            owner.lost(notice.toString());
        }
    }

    private <T> Publication<T> publish(String stream, Class<T> type, AttrList settings) {
        Publication<T> publication = manager.publish(stream, type, settings);
        keep(() -> Endings.finish(publication));
        return publication;
    }

    private <T> Subscription<T> subscribe(Contact server, String stream, Class<T> type, Handler.WithInfo<T> handler) {
        Subscription<T> subscription = manager.subscribe(stream, type, Protocol.SUBSCRIBING)
                .from(server)
                .onEvent(handler);
        keep(() -> Endings.finish(subscription));
        return subscription;
    }

    private void keep(Runnable closer) {
        synchronized (this) {
            if (!closed) {
                closers.add(closer);
                return;
            }
        }
        closer.run();
        throw new ClosedException("the line to service " + names.service() + " was closed as it opened");
    }
}
