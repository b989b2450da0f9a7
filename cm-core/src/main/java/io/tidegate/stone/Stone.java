package io.tidegate.stone;

import io.tidegate.ClosedException;
import io.tidegate.DeadlineException;
import io.tidegate.HandlerException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.relay.Gap;
import io.tidegate.internal.relay.SharedReceipt;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One operator in a {@link Graph}. It holds one event at a time, until the stones downstream are done with it.
 *
 * <p><b>Threads.</b> Any thread may call any method. One that waits for this stone throws {@link
 * IllegalStateException} if it is called by a function that this stone is running, here or downstream.
 */
public abstract sealed class Stone permits Source, Pipe, Sink, Split, Router, MultiInput {
    /** How far a stone has come. */
    enum State {
        OPEN,
        ENDING,
        ENDED
    }

    final Wiring wiring;
    final String kind;
    final StoneLock lock = new StoneLock(this);

    // The wiring's lock guards changes to these.
    final Set<Edge> inputs = new LinkedHashSet<>();
    final Set<OutputPort<?>> outputs = new LinkedHashSet<>();
    volatile State state = State.OPEN;

    /** Whether a stream upstream stopped without its end. */
    volatile boolean broken;

    private final String name;

    Stone(Wiring wiring, String kind, String name) {
        this.wiring = wiring;
        this.kind = kind;
        this.name = Objects.requireNonNull(name, "name");
    }

    /** {@return the name that errors and drawings use} */
    public final String name() {
        return name;
    }

    /** Lets no further event in, nor the end: they wait upstream. The event that is inside goes on. It never waits. */
    public final void freeze() {
        lock.setFrozen(true);
    }

    /** Lets events in again, in the order in which they came. */
    public final void thaw() {
        lock.setFrozen(false);
    }

    /**
     * Freezes this stone, and waits until the event inside has gone as far downstream as it goes. A store then
     * {@linkplain Store#sendOn() sends on} what it keeps. Drain upstream stones first.
     *
     * @throws DeadlineException if the event was still inside after {@code timeout}; the stone stays frozen
     */
    public final void drain(Duration timeout) {
        drain(new WaitLimit(timeout));
    }

    private void drain(WaitLimit limit) {
        freeze();
        try {
            lock.enterFirst(limit);
        } catch (ClosedException endedAndSoEmpty) {
            return;
        }
        try {
            flush();
        } finally {
            lock.leave();
        }
    }

    /**
     * Drains this stone, and takes it out of the graph without ending what it fed. A source's subscription is closed;
     * a bridge's publication is left as it is, for the caller to end.
     *
     * @throws IllegalStateException if an output is still wired to it, or it holds events that it has not matched
     * @throws DeadlineException if an event was still inside after {@code timeout}; the call may be repeated
     */
    public final void remove(Duration timeout) {
        var limit = new WaitLimit(timeout);
        wiring.checkUnfed(this);
        thaw();
        if (this instanceof Source) {
            wiring.stop(this, limit);
        }
        wiring.awaitIdle(this, limit);
        drain(limit);
        wiring.remove(this);
    }

    @Override
    public final String toString() {
        return kind + " '" + name + "'";
    }

    /** Takes an event, whose blocks and receipt are lent until this returns; or a gap, which travels as one. */
    void accept(Input<?> input, Object event, AttrList attributes, SharedReceipt receipt) {
        lock.enter();
        try {
            if (event instanceof Gap gap) {
                processGap(gap);
            } else {
                process(event, attributes, receipt);
            }
        } finally {
            lock.leave();
        }
    }

    /** Runs under the stone's lock. */
    abstract void process(Object event, AttrList attributes, SharedReceipt receipt);

    /** Runs under the stone's lock. */
    void processGap(Gap gap) {
        sendGap(gap);
    }

    /** Tells every output, as nobody knows which way the missing events would have gone. */
    final void sendGap(Gap gap) {
        List<OutputPort<?>> ports;
        synchronized (wiring) {
            ports = List.copyOf(outputs);
        }
        ports.forEach(port -> port.sendIfWired(gap, AttrList.empty(), SharedReceipt.NONE));
    }

    /** An event has failed here, which leaves a gap unless it comes again. Runs under the stone's lock. */
    final <E extends RuntimeException> E failed(SharedReceipt receipt, E failure) {
        try {
            if (!receipt.mayBeRetried()) {
                processGap(Gap.OF_FAILURE);
            }
        } catch (RuntimeException closed) {
            failure.addSuppressed(closed);
        }
        return failure;
    }

    /** {@return whether it has yet to do anything} From any thread. */
    boolean isActive() {
        return state != State.ENDED;
    }

    /** Passes on what can be passed on. Runs under the stone's lock. */
    void flush() {}

    /** Does the stone's last work, once its inputs have ended. Runs under the stone's lock. */
    void finish() {
        flush();
    }

    /** An input was taken away, or has ended. Runs under the wiring's lock. */
    void inputsChanged() {}

    /** {@return what it lacks before events may reach it, or null} Runs under the wiring's lock. */
    @Nullable
    String lack() {
        return outputs.isEmpty() ? "its output is not wired; wire it with to(...), to a terminal if need be" : null;
    }

    /** {@return how many events it keeps} From any thread. */
    int kept() {
        return 0;
    }

    /** Drops what it keeps. Runs while nobody else can be under the stone's lock. */
    void discard() {}

    /** Stops bringing events into the graph. */
    void stop() {}

    /** Runs a user's function, and names this stone in what it throws. */
    @SuppressWarnings("unchecked") // wiring lets only events of the function's type come here
    final <T, R extends @Nullable Object> R call(
            Operator.WithAttributes<T, R> function, Object event, AttrList attributes, SharedReceipt receipt) {
        try {
            return function.apply((T) event, attributes);
        } catch (Throwable thrown) {
            throw failed(receipt, threw(thrown));
        }
    }

    final HandlerException threw(Throwable thrown) {
        if (thrown instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        return new HandlerException(this + " threw " + thrown, thrown);
    }
}
