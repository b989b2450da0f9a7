package io.tidegate.stone;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.relay.Gap;
import io.tidegate.internal.relay.SharedReceipt;

/** Hands events to the program. */
final class Terminal<T> extends Sink<T> {
    private final Operator.WithAttributes<T, T> handler;

    Terminal(Wiring wiring, String name, Sink.WithAttributes<? super T> handler) {
        super(wiring, "terminal", name);
        this.handler = (event, attributes) -> {
            handler.handle(event, attributes);
            return event;
        };
    }

    /** A handler cannot be told of a gap, so it is a failure of the graph. */
    @Override
    void processGap(Gap gap) {
        if (!gap.known()) {
            wiring.report(gap.failureOf(this));
        }
    }

    @Override
    void process(Object event, AttrList attributes, SharedReceipt receipt) {
        call(handler, event, attributes, receipt);
    }
}
