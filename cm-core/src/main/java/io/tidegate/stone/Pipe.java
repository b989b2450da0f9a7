package io.tidegate.stone;

/**
 * A stone with one input and one output: a filter, a transform or a {@link Store}. Thread-safe.
 *
 * @param <T> the type of the events that it takes
 * @param <R> the type of those that it passes on
 */
public abstract sealed class Pipe<T, R> extends Stone implements Input<T>, Output<R>
        permits FilterStone, Transform, Store {
    final OutputPort<R> port = new OutputPort<>(this, "");

    Pipe(Wiring wiring, String kind, String name) {
        super(wiring, kind, name);
    }

    @Override
    public final <N extends Input<? super R>> N to(N next) {
        return port.to(next);
    }
}
