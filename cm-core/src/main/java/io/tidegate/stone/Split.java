package io.tidegate.stone;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.relay.SharedReceipt;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Passes each event down every branch, one after another, in the order in which they were named. So the slowest branch
 * sets the pace. One that throws does not keep the event from the others. Thread-safe.
 *
 * @param <T> the event type
 */
public final class Split<T> extends Stone implements Input<T> {
    private final List<OutputPort<T>> branches = new CopyOnWriteArrayList<>();

    Split(Wiring wiring, String name) {
        super(wiring, "split", name);
    }

    /** {@return the branch of this name, which gets events from the moment that it is wired} */
    public Output<T> branch(String name) {
        synchronized (wiring) {
            for (OutputPort<T> branch : branches) {
                if (branch.label.equals(name)) {
                    return branch;
                }
            }
            var branch = new OutputPort<T>(this, Objects.requireNonNull(name, "name"));
            branches.add(branch);
            return branch;
        }
    }

    /**
     * Unwires a branch. It never waits.
     *
     * @throws IllegalArgumentException if no branch of this name is wired
     * @throws IllegalStateException if it is the only one
     */
    public void cut(String name) {
        synchronized (wiring) {
            OutputPort<?> branch = outputs.stream()
                    .filter(port -> port.label.equals(name))
                    .findAny()
                    .orElseThrow(() -> new IllegalArgumentException(this + " has no wired branch '" + name + "'"));
            if (outputs.size() == 1) {
                throw new IllegalStateException(
                        "'" + name + "' is the only branch of " + this + "; wire another first");
            }
            wiring.disconnect(branch);
        }
    }

    @Override
    void process(Object event, AttrList attributes, SharedReceipt receipt) {
        RuntimeException failure = null;
        // One branch is always wired, but a pass can come too early for a new one and too late for one that is cut.
        for (boolean sent = false; !sent && failure == null; ) {
            for (OutputPort<T> branch : branches) {
                try {
                    sent |= branch.sendIfWired(event, attributes, receipt);
                } catch (RuntimeException e) {
                    failure = GraphFailures.join(failure, e);
                }
            }
        }
        GraphFailures.throwAny(failure);
    }
}
