package io.tidegate.stone;

import io.tidegate.ClosedException;
import io.tidegate.HandlerException;
import io.tidegate.Publication;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.relay.SharedReceipt;
import java.util.Objects;

/**
 * A source of the program's own events.
 *
 * <p><b>Threads.</b> Any threads may call any method at once. The stones downstream run on the caller's thread.
 *
 * @param <T> the event type
 */
public final class Entry<T> extends Source<T> {
    Entry(Wiring wiring, String name) {
        super(wiring, "entry", name);
    }

    /**
     * Takes an event as far as it goes, and waits while a stone on its way is frozen or full. Its blocks are still the
     * caller's, who may close them at once.
     *
     * @throws HandlerException if a stone's function threw
     * @throws ClosedException if this entry has ended, or the graph is closed
     * @throws TidegateException if a bridge's {@link Publication#submit} threw it
     */
    public void submit(T event) {
        submit(event, AttrList.empty());
    }

    /** As {@link #submit(Object)}, with attributes that travel with the event. */
    public void submit(T event, AttrList attributes) {
        checkStarted();
        if (state != State.OPEN) {
            throw new ClosedException(this + " has ended");
        }
        inject(
                Objects.requireNonNull(event, "event"),
                Objects.requireNonNull(attributes, "attributes"),
                SharedReceipt.NONE);
    }

    /** Ends the stream, after the events submitted so far. It does not wait. Ending twice is harmless. */
    public void end() {
        checkStarted();
        wiring.end(this);
    }

    private void checkStarted() {
        if (!started) {
            throw new IllegalStateException(this + " has not started; wire it, and then call Graph.start()");
        }
    }
}
