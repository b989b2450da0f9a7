package io.tidegate.stone;

import io.tidegate.attr.AttrList;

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

    @Override
    void process(Object event, AttrList attributes) {
        call(handler, event, attributes);
    }
}
