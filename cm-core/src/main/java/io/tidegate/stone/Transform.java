package io.tidegate.stone;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.relay.SharedReceipt;
import java.util.Objects;

/** Passes on what a function makes of each event. */
final class Transform<T, R> extends Pipe<T, R> {
    private final Operator.WithAttributes<T, R> function;

    Transform(Wiring wiring, String name, Operator.WithAttributes<? super T, ? extends R> function) {
        super(wiring, "transform", name);
        this.function = (event, attributes) ->
                Objects.requireNonNull(function.apply(event, attributes), "it returned null; drop events in a filter");
    }

    @Override
    void process(Object event, AttrList attributes, SharedReceipt receipt) {
        R result = call(function, event, attributes, receipt);
        try {
            port.send(result, attributes, receipt);
        } finally {
            EventBlocks.closeNew(result, event);
        }
    }
}
