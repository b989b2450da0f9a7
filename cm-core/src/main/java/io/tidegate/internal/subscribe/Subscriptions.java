package io.tidegate.internal.subscribe;

import io.tidegate.ClosedException;
import io.tidegate.Handler;
import io.tidegate.Statistics;
import io.tidegate.StreamInfo;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.codec.Codecs;
import io.tidegate.internal.connection.Connections;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.connection.Sides;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.memory.BlockPool;
import io.tidegate.internal.notice.Notices;
import io.tidegate.internal.pull.Pulls;
import io.tidegate.internal.wire.PagePool;
import io.tidegate.internal.wire.StreamNames;
import io.tidegate.spi.MemorySupplier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** A manager's subscriptions. The sets belong to the loop; the public methods are for any thread. */
public final class Subscriptions {
    final Shared shared;

    private final Set<Subscriber<?>> open = ConcurrentHashMap.newKeySet();
    private final Set<Subscriber<?>> listening = new LinkedHashSet<>();
    private boolean closed;

    public Subscriptions(
            Loop loop,
            Connections connections,
            Pulls pulls,
            PagePool pages,
            Executor chores,
            long memoryCap,
            List<MemorySupplier> suppliers,
            Notices notices) {
        var reservations = new Reservations(loop, pulls, chores, memoryCap, suppliers);
        shared = new Shared(
                loop, connections, reservations, pulls, pages, new DeliveryPool(loop), new AckTimer(loop), notices);
    }

    /** Returns the subscribing side of a new connection. */
    public Sides.Inbound side(Session session) {
        return new PeerPublishers(session, this);
    }

    public <T> SubscriptionBuilder<T> builder(String stream, Class<T> type, AttrList settings) {
        Codecs.check(type);
        return new Builder<>(this, StreamNames.checkPattern(stream), type, settings);
    }

    /** Asks a peer what it publishes. In the loop. */
    public void list(Session session, CompletableFuture<List<StreamInfo>> answer) {
        ((PeerPublishers) session.inbound()).listings.ask(answer);
    }

    /** In the loop. */
    public List<Statistics.OfSubscription> statistics() {
        return open.stream()
                .map(Subscriber::statistics)
                .sorted(Comparator.comparing(Statistics.OfSubscription::stream))
                .toList();
    }

    /** Returns the pool of {@code memory.receive}, to read its figures. */
    public BlockPool pool() {
        return shared.reservations().pool();
    }

    /** Closes them all, letting running handlers finish by one deadline. */
    public void close(Deadline deadline) {
        shared.loop().call(() -> closed = true);
        List<Subscriber<?>> closing = List.copyOf(open);
        closing.forEach(subscriber -> subscriber.outcomes.close());
        closing.forEach(subscriber -> subscriber.finishClose(deadline));
        shared.delivery().close();
        shared.reservations().close();
    }

    /** Returns the subscriptions that take their stream from whoever dials in. */
    Set<Subscriber<?>> listening() {
        return listening;
    }

    /** Starts a subscription, and waits until its publishers have acknowledged it. */
    <T> Subscription<T> start(Subscriber.Spec<T> spec, Subscriber.Mode mode, Handler.WithInfo<? super T> handler) {
        Loop loop = shared.loop();
        if (!spec.publishers().isEmpty()) {
            loop.checkMayWait("subscribing");
        }
        var subscriber = new Subscriber<>(shared, spec, mode, handler, this::forget);
        List<Request> requests = new ArrayList<>();
        loop.call(() -> {
            register(subscriber, mode);
            if (spec.publishers().isEmpty()) {
                listening.add(subscriber);
                shared.connections()
                        .all()
                        .forEach(session -> ((PeerPublishers) session.inbound()).answerAdverts(subscriber));
            }
            List<Request> dials = spec.publishers().stream()
                    .map(contact -> new Request(subscriber, contact))
                    .toList();
            requests.addAll(subscriber.requests);
            dials.forEach(Request::dial);
        });
        try {
            if (!loop.inLoop()) {
                requests.forEach(Request::await);
            }
            return subscriber;
        } catch (RuntimeException e) {
            subscriber.close();
            throw e;
        }
    }

    private void register(Subscriber<?> subscriber, Subscriber.Mode mode) {
        if (closed) {
            throw new ClosedException("the manager is closed");
        }
        open.add(subscriber);
        if (mode == Subscriber.Mode.INLINE) {
            shared.loop().countInlineHandlers(1);
        } else if (mode == Subscriber.Mode.HANDLER) {
            shared.delivery().prepare();
        }
    }

    private void forget(Subscriber<?> subscriber) {
        listening.remove(subscriber);
        if (open.remove(subscriber) && subscriber.isInline()) {
            shared.loop().countInlineHandlers(-1);
        }
    }
}
