package io.tidegate.stone;

/** One wiring of an output to an input. Once replaced, it stays an input of its stone until its last event is through. */
final class Edge {
    final OutputPort<?> port;
    final Input<?> input;
    final Stone to;

    /** Whether an event is on it. Guarded by the port. */
    boolean busy;

    Edge(OutputPort<?> port, Input<?> input) {
        this.port = port;
        this.input = input;
        this.to = input instanceof Inlet<?> inlet ? inlet.owner : (Stone) input;
    }

    Stone from() {
        return port.owner;
    }
}
