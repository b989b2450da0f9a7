package io.tidegate.stone;

import io.tidegate.Block;
import io.tidegate.ClosedException;
import io.tidegate.DeadlineException;
import io.tidegate.Handler;
import io.tidegate.HandlerException;
import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes stones, starts them and waits for their end.
 *
 * <pre>{@code
 * try (var graph = new Graph()) {
 *     graph.source("readings", cm.subscribe("readings", Reading.class).from(sensors))
 *             .to(graph.filter("hot", reading -> reading.value() > 90))
 *             .to(graph.bridge("alarms", cm.publish("alarms", Reading.class)));
 *     graph.start();
 *     graph.awaitEnd();
 * }
 * }</pre>
 *
 * <p><b>Threads.</b> Any thread may call any method. Stones have no threads: an event goes through them on the thread
 * that brought it, which waits where a stone is frozen or full. Each stone runs one event at a time.
 *
 * <p><b>Ownership.</b> The graph closes its sources' subscriptions and its bridges' publications, so close it before
 * their manager. A function is lent an event's blocks for the call, as a {@link Handler} is.
 */
public final class Graph implements AutoCloseable {
    private final Wiring wiring = new Wiring();

    /** Creates a graph with no stones. */
    public Graph() {}

    /**
     * Returns a source of a subscription's events. {@link #start()} starts the subscription. The source ends when
     * {@link Subscription#awaitEnd()} would return, and breaks off when a publisher is lost. Its gaps go on to the bridges' subscribers. Under at-least-once it acknowledges an event only once all that came of it is handled.
     */
    public <T> Source<T> source(String name, SubscriptionBuilder<T> subscription) {
        return source(name, subscription, 1);
    }

    /** As {@link #source(String, SubscriptionBuilder)}, but ends only once this many publishers have ended. */
    public <T> Source<T> source(String name, SubscriptionBuilder<T> subscription, int publishers) {
        return wiring.add(new SubscriptionSource<>(wiring, name, subscription, publishers));
    }

    /** {@return a source that the program submits to} */
    public <T> Entry<T> entry(String name) {
        return wiring.add(new Entry<>(wiring, name));
    }

    /**
     * Returns a source that makes an event in each period, from the period's number, counted from 1. It skips the
     * periods in which it is frozen or its last event is still under way. It ends when {@code eventOf} returns null, or
     * when the graph's subscriptions and entries have ended. It closes the blocks of its events.
     */
    public <T> Source<T> timer(String name, Duration period, Operator<Long, ? extends @Nullable T> eventOf) {
        return wiring.add(new TimerSource<T>(wiring, name, period, Objects.requireNonNull(eventOf, "eventOf")));
    }

    /** {@return a stone that passes on the events for which {@code test} is true} */
    public <T> Pipe<T, T> filter(String name, Operator<? super T, Boolean> test) {
        Objects.requireNonNull(test, "test");
        return filter(name, (T event, AttrList attributes) -> test.apply(event));
    }

    /** As {@link #filter(String, Operator)}, with each event's attributes. */
    public <T> Pipe<T, T> filter(String name, Operator.WithAttributes<? super T, Boolean> test) {
        return wiring.add(new FilterStone<T>(wiring, name, Objects.requireNonNull(test, "test")));
    }

    /**
     * Returns a stone that passes on what {@code function} makes of each event, with the event's attributes. It closes
     * those blocks of the result that were not in the event: return a {@linkplain Block#retain() second lease} on one
     * that is to live on.
     */
    public <T, R> Pipe<T, R> transform(String name, Operator<? super T, ? extends R> function) {
        Objects.requireNonNull(function, "function");
        return transform(name, (T event, AttrList attributes) -> function.apply(event));
    }

    /** As {@link #transform(String, Operator)}, with each event's attributes. */
    public <T, R> Pipe<T, R> transform(String name, Operator.WithAttributes<? super T, ? extends R> function) {
        return wiring.add(new Transform<T, R>(wiring, name, Objects.requireNonNull(function, "function")));
    }

    /** {@return a stone that passes each event down all its branches} */
    public <T> Split<T> split(String name) {
        return wiring.add(new Split<>(wiring, name));
    }

    /** {@return a stone that passes each event down the route for its key} */
    public <T, K> Router<T, K> router(String name, Operator<? super T, ? extends @Nullable K> keyOf) {
        Objects.requireNonNull(keyOf, "keyOf");
        return router(name, (T event, AttrList attributes) -> keyOf.apply(event));
    }

    /** As {@link #router(String, Operator)}, with each event's attributes. */
    public <T, K> Router<T, K> router(String name, Operator.WithAttributes<? super T, ? extends @Nullable K> keyOf) {
        return wiring.add(new Router<T, K>(wiring, name, Objects.requireNonNull(keyOf, "keyOf")));
    }

    /** {@return a stone that keeps the latest {@code capacity} events} */
    public <T> Store<T> store(String name, int capacity) {
        return wiring.add(new Store<>(wiring, name, capacity));
    }

    /** {@return a stone that joins or aggregates events, once it has inlets and a matcher} */
    public <R> MultiInput<R> multiInput(String name) {
        return wiring.add(new MultiInput<>(wiring, name));
    }

    /** {@return a stone that hands each event to {@code handler}} */
    public <T> Sink<T> terminal(String name, Handler<? super T> handler) {
        Objects.requireNonNull(handler, "handler");
        return terminal(name, (T event, AttrList attributes) -> handler.handle(event));
    }

    /** As {@link #terminal(String, Handler)}, with each event's attributes. */
    public <T> Sink<T> terminal(String name, Sink.WithAttributes<? super T> handler) {
        return wiring.add(new Terminal<T>(wiring, name, Objects.requireNonNull(handler, "handler")));
    }

    /**
     * Returns a stone that submits each event to a publication, and is full while that is. When its inputs have ended,
     * it ends the stream and closes the publication. If one broke off, or a submit failed, it closes it with no end.
     */
    public <T> Sink<T> bridge(String name, Publication<T> publication) {
        return wiring.add(new Bridge<>(wiring, name, publication));
    }

    /**
     * Starts the sources that have not started, and returns once their publishers have acknowledged. Call it again
     * after adding a source, or after it has thrown what starting a {@linkplain SubscriptionBuilder subscription} may.
     *
     * @throws IllegalStateException if a stone's output is not wired; nothing was started
     */
    public void start() {
        var fresh = new ArrayDeque<>(wiring.claimSources());
        try {
            while (!fresh.isEmpty()) {
                fresh.element().start();
                fresh.remove();
            }
        } finally {
            fresh.forEach(source -> source.started = false);
        }
    }

    /**
     * Waits until every stone has ended, and the bridges' subscribers have received everything. Each failure is thrown
     * once; the graph goes on, and may be waited for again. Those on an {@link Entry}'s events go to its caller instead.
     *
     * @throws HandlerException if a stone's function threw
     * @throws PeerLostException if a source lost a publisher, or a terminal missed events that no {@code overflow} of its source gave up
     * @throws ClosedException if the graph was closed first
     */
    public void awaitEnd() {
        wiring.awaitEnd(WaitLimit.FOREVER);
    }

    /** As {@link #awaitEnd()}, but throws {@link DeadlineException} after {@code timeout}. */
    public void awaitEnd(Duration timeout) {
        wiring.awaitEnd(new WaitLimit(timeout));
    }

    /** {@return the stones and wires as they are now, in Graphviz's DOT language} Frozen stones are dashed. */
    public String toDot() {
        return Dot.of(wiring);
    }

    /**
     * Stops every stone, and frees what they keep. Events under way fail with {@link ClosedException}, and subscribers
     * of a bridge that has not ended see a publisher that left. Closing twice is harmless.
     *
     * @throws TidegateException if stones still held events, or a failure had not been thrown; all is closed even so
     */
    @Override
    public void close() {
        RuntimeException failure;
        synchronized (wiring) {
            if (wiring.isClosed()) {
                return;
            }
            failure = wiring.close();
        }
        // Bridges go first, which frees the handlers that wait in them, and that closing a subscription waits for.
        List<Runnable> steps = new ArrayList<>();
        for (Stone stone : wiring.stones()) {
            if (stone instanceof Bridge<?> bridge) {
                steps.add(bridge::close);
            }
        }
        wiring.stones().forEach(stone -> steps.add(stone::stop));
        steps.add(wiring.threads::close);
        for (Runnable step : steps) {
            try {
                step.run();
            } catch (RuntimeException e) {
                failure = GraphFailures.join(failure, e);
            }
        }
        GraphFailures.throwAny(failure);
    }
}
