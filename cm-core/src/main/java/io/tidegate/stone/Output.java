package io.tidegate.stone;

/**
 * Where events leave a stone. It is wired to one input at a time. Thread-safe.
 *
 * @param <T> the event type
 */
public sealed interface Output<T> permits Source, Pipe, MultiInput, OutputPort {
    /**
     * Wires this output to {@code next}, in place of what it was wired to, and returns {@code next}. It never waits.
     * While events flow, each goes one way or the other, and the last to go the old way is through before the first
     * goes the new way.
     *
     * @throws IllegalArgumentException if that makes a cycle, or {@code next} is in another graph
     * @throws IllegalStateException if {@code next} has ended, or events could then reach an output that is not wired
     */
    <N extends Input<? super T>> N to(N next);
}
