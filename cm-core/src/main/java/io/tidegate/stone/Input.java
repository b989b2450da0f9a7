package io.tidegate.stone;

/**
 * Where events enter a stone. Any number of outputs may be wired to it, and it ends once they all have.
 *
 * <p>Any thread may wire it.
 *
 * @param <T> the event type
 */
public sealed interface Input<T> permits Pipe, Sink, Split, Router, Inlet {}
