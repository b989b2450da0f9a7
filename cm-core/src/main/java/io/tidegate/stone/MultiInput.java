package io.tidegate.stone;

import io.tidegate.ClosedException;
import io.tidegate.HandlerException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.relay.Gap;
import io.tidegate.internal.relay.SharedReceipt;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Queues events of several types, for a matcher that takes those that belong together and emits what it makes of them.
 * A full queue suspends its own input and no other. If nothing can come that would let the matcher make room, the
 * waiting event fails. Events that are still queued after the end are a failure too.
 *
 * <p>Under at-least-once an event is handled once the matcher has taken it, and all is handled that the matcher emitted
 * in the runs that looked at it. So leave events in their inlet until their result is emitted.
 *
 * <p><b>Threads.</b> Only the matcher may call {@code emit}; any thread may call the rest.
 *
 * @param <R> the type of the events that it emits
 */
public final class MultiInput<R> extends Stone implements Output<R> {
    /** Events change what is upstream without a notice, so one that waits for room looks again this often. */
    private static final Duration LOOK = Duration.ofMillis(100);

    /** Looks at a stone's inlets. It never runs on two threads at once. */
    @FunctionalInterface
    public interface Matcher {
        /** Takes all that can be matched now. What this throws is reported as a {@link HandlerException}. */
        void match() throws Exception;
    }

    private final OutputPort<R> port = new OutputPort<>(this, "");
    private final List<Inlet<?>> inlets = new CopyOnWriteArrayList<>();
    private volatile @Nullable Matcher matcher;

    /** The threads that wait for room, on the wiring's monitor. */
    private final Map<Thread, Inlet<?>> waiting = new ConcurrentHashMap<>();

    // The stone's lock guards these.
    private final List<RetainedEvent> taken = new ArrayList<>();
    private AttrList latest = AttrList.empty();
    private @Nullable RuntimeException failure;
    private boolean atLeastOnce;

    /** That of the matcher's current run, once any event has come at least once. */
    private SharedReceipt runReceipt = SharedReceipt.NONE;

    MultiInput(Wiring wiring, String name) {
        super(wiring, "multi-input", name);
    }

    /** {@return a new input, which queues up to {@code capacity} events} */
    public <T> Inlet<T> inlet(String name, int capacity) {
        var inlet = new Inlet<T>(this, name, capacity);
        inlets.add(inlet);
        return inlet;
    }

    /** Sets what runs after each event is queued, and after an inlet has ended. */
    public void onChange(Matcher matcher) {
        this.matcher = Objects.requireNonNull(matcher, "matcher");
    }

    /** Passes on an event, with the attributes of the event that came last. */
    public void emit(R event) {
        emit(event, latest);
    }

    /**
     * Passes on an event, and waits while a stone downstream is frozen or full. As with {@code submit}, a block that
     * the matcher allocated is still its own to close. A failure downstream is reported once the matcher has returned.
     */
    public void emit(R event, AttrList attributes) {
        checkMatching();
        Objects.requireNonNull(event, "event");
        Objects.requireNonNull(attributes, "attributes");
        try {
            port.send(event, attributes, runReceipt);
        } catch (RuntimeException e) {
            failure = GraphFailures.join(failure, e);
        }
    }

    @Override
    public <N extends Input<? super R>> N to(N next) {
        return port.to(next);
    }

    @Override
    void accept(Input<?> input, Object event, AttrList attributes, SharedReceipt receipt) {
        if (event instanceof Gap) {
            super.accept(input, event, attributes, receipt);
            return;
        }
        Inlet<?> inlet = (Inlet<?>) input;
        lock.enter();
        while (inlet.isFull()) {
            lock.leave();
            try {
                awaitRoom(inlet);
            } catch (HandlerException stuck) {
                if (!receipt.mayBeRetried()) {
                    accept(input, Gap.OF_FAILURE, attributes, receipt);
                }
                throw stuck;
            }
            lock.enter();
        }
        try {
            inlet.add(RetainedEvent.of(event, attributes, receipt));
            process(event, attributes, receipt);
        } finally {
            lock.leave();
        }
    }

    @Override
    void process(Object event, AttrList attributes, SharedReceipt receipt) {
        latest = attributes;
        atLeastOnce |= receipt.isAwaited();
        match();
    }

    private void match() {
        runReceipt = atLeastOnce ? new SharedReceipt.Combined() : SharedReceipt.NONE;
        try {
            Matcher current = matcher;
            if (current != null) {
                current.match();
            }
        } catch (Throwable thrown) {
            failure = GraphFailures.join(failure, taken.isEmpty() ? threw(thrown) : failed(runReceipt, threw(thrown)));
        }
        if (failure != null) {
            runReceipt.fail(failure);
        }
        runReceipt.release();
        taken.forEach(RetainedEvent::release);
        taken.clear();
        if (!waiting.isEmpty()) {
            wiring.wake();
        }
        RuntimeException thrown = failure;
        failure = null;
        GraphFailures.throwAny(thrown);
    }

    private void awaitRoom(Inlet<?> inlet) {
        waiting.put(Thread.currentThread(), inlet);
        try {
            synchronized (wiring) {
                while (inlet.isFull() && !wiring.isClosed()) {
                    if (isStuck() && inlet.isFull()) {
                        throw new HandlerException(inlet + " is full, and no event can come that would let the"
                                + " matcher make room; enlarge it, or take the events that will never match");
                    }
                    new WaitLimit(LOOK).await(wiring);
                }
            }
        } finally {
            waiting.remove(Thread.currentThread());
        }
    }

    /** Whether the matcher will never run again, because every way here has ended or is taken by a waiting event. */
    private boolean isStuck() {
        Predicate<Stone> passable = stone -> {
            Thread holder = stone.lock.holder();
            Inlet<?> awaited = holder == null ? null : waiting.get(holder);
            return stone.state != State.ENDED && (awaited == null || !awaited.isFull());
        };
        if (wiring.isReviewing(this) || lock.holder() != null) {
            return false;
        }
        return Wiring.upstream(this, passable).stream()
                .noneMatch(stone -> stone != this && (stone.inputs.isEmpty() || stone.state == State.ENDING));
    }

    @Override
    void inputsChanged() {
        for (Inlet<?> inlet : inlets) {
            List<Edge> edges =
                    inputs.stream().filter(edge -> edge.input == inlet).toList();
            if (!inlet.ended && Wiring.haveEnded(edges)) {
                inlet.ended = true;
                wiring.review(this, this::match);
            }
        }
    }

    @Override
    void finish() {
        inlets.forEach(inlet -> inlet.ended = true);
        match();
        for (Inlet<?> inlet : inlets) {
            if (inlet.size() > 0) {
                var unmatched = new HandlerException(inlet + " ended with " + inlet.size()
                        + " events unmatched; the matcher should take them once hasEnded()");
                wiring.report(unmatched);
                inlet.discard(unmatched);
            }
        }
    }

    @Override
    @Nullable
    String lack() {
        return matcher == null ? "it has no matcher; give it one with onChange(...)" : super.lack();
    }

    @Override
    int kept() {
        return inlets.stream().mapToInt(Inlet::size).sum();
    }

    @Override
    void discard() {
        inlets.forEach(inlet -> inlet.discard(new ClosedException(this + " was closed")));
    }

    void used(RetainedEvent event) {
        if (runReceipt instanceof SharedReceipt.Combined combined) {
            combined.add(event.receipt());
        }
    }

    void taken(RetainedEvent event) {
        taken.add(event);
    }

    void checkMatching() {
        if (lock.holder() != Thread.currentThread()) {
            throw new IllegalStateException("only the matcher of " + this + " may use its queues and emit");
        }
    }
}
