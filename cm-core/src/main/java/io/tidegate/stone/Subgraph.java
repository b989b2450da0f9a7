package io.tidegate.stone;

/**
 * Stones with one way in and one way out, which a workflow's file can name as a class.
 *
 * @param <T> the type of the events that come in
 * @param <R> the type of those that go out
 */
@FunctionalInterface
public interface Subgraph<T, R> {
    /** Makes the stones in {@code graph}, wires {@code input} to the first, and returns the output of the last. */
    Output<R> wire(Graph graph, Output<T> input);
}
