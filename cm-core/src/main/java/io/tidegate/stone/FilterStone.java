package io.tidegate.stone;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.relay.SharedReceipt;
import java.util.Objects;

/** Passes on the events that a test accepts. */
final class FilterStone<T> extends Pipe<T, T> {
    private final Operator.WithAttributes<T, Boolean> test;

    FilterStone(Wiring wiring, String name, Operator.WithAttributes<? super T, Boolean> test) {
        super(wiring, "filter", name);
        this.test = (event, attributes) -> Objects.requireNonNull(test.apply(event, attributes), "it returned null");
    }

    @Override
    void process(Object event, AttrList attributes, SharedReceipt receipt) {
        if (call(test, event, attributes, receipt)) {
            port.send(event, attributes, receipt);
        }
    }
}
