package io.tidegate.stone;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.relay.SharedReceipt;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An output. The thread inside its stone sends; any thread rewires, under the wiring's lock. */
final class OutputPort<T> implements Output<T> {
    final Stone owner;
    final String label;
    private volatile @Nullable Edge edge;

    OutputPort(Stone owner, String label) {
        this.owner = owner;
        this.label = label;
    }

    @Override
    public <N extends Input<? super T>> N to(N next) {
        owner.wiring.connect(new Edge(this, Objects.requireNonNull(next, "next")));
        return next;
    }

    @Nullable
    Edge edge() {
        return edge;
    }

    /** Returns the old wire if it is idle. One that carries an event is retired by the sender. */
    synchronized @Nullable Edge replace(@Nullable Edge next) {
        Edge old = edge;
        edge = next;
        return old == null || old.busy ? null : old;
    }

    void send(Object event, AttrList attributes, SharedReceipt receipt) {
        if (!sendIfWired(event, attributes, receipt)) {
            throw new IllegalStateException(owner + " has an event, but its output is not wired");
        }
    }

    boolean sendIfWired(Object event, AttrList attributes, SharedReceipt receipt) {
        Edge taken = take();
        if (taken == null) {
            return false;
        }
        try {
            taken.to.accept(taken.input, event, attributes, receipt);
        } finally {
            if (!putBack(taken)) {
                owner.wiring.retire(taken);
            }
        }
        return true;
    }

    private synchronized @Nullable Edge take() {
        Edge taken = edge;
        if (taken != null) {
            taken.busy = true;
        }
        return taken;
    }

    private synchronized boolean putBack(Edge taken) {
        taken.busy = false;
        return taken == edge;
    }
}
