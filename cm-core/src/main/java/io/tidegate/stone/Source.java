package io.tidegate.stone;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.relay.SharedReceipt;

/**
 * A stone with an output and no input: a subscription, a timer or an {@link Entry}. Thread-safe.
 *
 * @param <T> the event type
 */
public abstract sealed class Source<T> extends Stone implements Output<T>
        permits Entry, SubscriptionSource, TimerSource {
    final OutputPort<T> port = new OutputPort<>(this, "");

    /** Set under the wiring's lock, once everything downstream is known to be wired. */
    volatile boolean started;

    Source(Wiring wiring, String kind, String name) {
        super(wiring, kind, name);
    }

    @Override
    public final <N extends Input<? super T>> N to(N next) {
        return port.to(next);
    }

    /** Begins to bring events. */
    void start() {}

    final void inject(Object event, AttrList attributes, SharedReceipt receipt) {
        lock.enter();
        try {
            process(event, attributes, receipt);
        } finally {
            lock.leave();
        }
    }

    @Override
    void process(Object event, AttrList attributes, SharedReceipt receipt) {
        port.send(event, attributes, receipt);
    }
}
