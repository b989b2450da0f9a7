package io.tidegate.stone;

import io.tidegate.HandlerException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.relay.SharedReceipt;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Passes each event down the one route that its key names. An event with no route goes to {@link #otherwise()}, and
 * fails if that is not wired either. Thread-safe.
 *
 * @param <T> the event type
 * @param <K> the type of the keys, which are compared with {@code equals}
 */
public final class Router<T, K> extends Stone implements Input<T> {
    private final Operator.WithAttributes<? super T, ? extends @Nullable K> keyOf;
    private final Map<K, OutputPort<T>> routes = new ConcurrentHashMap<>();
    private final OutputPort<T> otherwise = new OutputPort<>(this, "otherwise");

    Router(Wiring wiring, String name, Operator.WithAttributes<? super T, ? extends @Nullable K> keyOf) {
        super(wiring, "router", name);
        this.keyOf = keyOf;
    }

    /** {@return the output for the events with this key} */
    public Output<T> route(K key) {
        return routes.computeIfAbsent(key, absent -> new OutputPort<>(this, absent.toString()));
    }

    /** {@return the output for the events whose key is null, or has no wired route} */
    public Output<T> otherwise() {
        return otherwise;
    }

    @Override
    void process(Object event, AttrList attributes, SharedReceipt receipt) {
        Object key = call(keyOf, event, attributes, receipt);
        OutputPort<T> route = key == null ? null : routes.get(key);
        if ((route == null || !route.sendIfWired(event, attributes, receipt))
                && !otherwise.sendIfWired(event, attributes, receipt)) {
            throw new HandlerException(this + " has no route for key '" + key + "'; wire one, or otherwise()");
        }
    }
}
