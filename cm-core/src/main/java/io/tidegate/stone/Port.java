package io.tidegate.stone;

import io.tidegate.attr.AttrList;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An output. The thread inside its stone sends; any thread rewires, under the wiring's lock. */
final class Port<T> implements Output<T> {
    final Stone owner;
    final String label;
    private volatile @Nullable Wire wire;

    Port(Stone owner, String label) {
        this.owner = owner;
        this.label = label;
    }

    @Override
    public <N extends Input<? super T>> N to(N next) {
        owner.wiring.connect(new Wire(this, Objects.requireNonNull(next, "next")));
        return next;
    }

    @Nullable
    Wire wire() {
        return wire;
    }

    /** Returns the old wire if it is idle. One that carries an event is retired by the sender. */
    synchronized @Nullable Wire replace(@Nullable Wire next) {
        Wire old = wire;
        wire = next;
        return old == null || old.busy ? null : old;
    }

    void send(Object event, AttrList attributes) {
        if (!sendIfWired(event, attributes)) {
            throw new IllegalStateException(owner + " has an event, but its output is not wired");
        }
    }

    boolean sendIfWired(Object event, AttrList attributes) {
        Wire taken = take();
        if (taken == null) {
            return false;
        }
        try {
            taken.to.accept(taken.input, event, attributes);
        } finally {
            if (!putBack(taken)) {
                owner.wiring.retire(taken);
            }
        }
        return true;
    }

    private synchronized @Nullable Wire take() {
        Wire taken = wire;
        if (taken != null) {
            taken.busy = true;
        }
        return taken;
    }

    private synchronized boolean putBack(Wire taken) {
        taken.busy = false;
        return taken == wire;
    }
}
