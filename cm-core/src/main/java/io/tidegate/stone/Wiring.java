package io.tidegate.stone;

import io.tidegate.ClosedException;
import io.tidegate.DeadlineException;
import io.tidegate.TidegateException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which stones a graph has, how they are wired, and how far the end has spread. Its monitor guards all of that. It is
 * never held while a user's function runs, and an event takes it only to wait or after a rewiring.
 */
final class Wiring {
    final Workers workers = new Workers();

    private final Set<Stone> stones = new LinkedHashSet<>();
    private final Failures failures = new Failures();
    private final List<Stone> reviewing = new ArrayList<>();
    private boolean closed;

    synchronized <S extends Stone> S add(S stone) {
        checkOpen();
        stones.add(stone);
        return stone;
    }

    synchronized List<Stone> stones() {
        return List.copyOf(stones);
    }

    synchronized void connect(Wire wire) {
        checkOpen();
        Stone from = wire.from();
        String refusal = "cannot wire " + from + " to " + wire.to + ": ";
        if (!stones.contains(from) || !stones.contains(wire.to)) {
            throw new IllegalArgumentException(refusal + "one was removed, or is in another graph");
        }
        Set<Stone> feeding = upstream(from, stone -> true);
        if (feeding.contains(wire.to)) {
            throw new IllegalArgumentException(refusal + "that makes a cycle");
        }
        if (wire.to.state != Stone.State.OPEN || (wire.input instanceof Inlet<?> inlet && inlet.ended)) {
            throw new IllegalStateException(refusal + "that input has ended");
        }
        if (feeding.stream().anyMatch(Wiring::hasEvents)) {
            checkComplete(refusal + "events would reach ", walk(wire.to, Wiring::targets));
        }
        wire.to.inputs.add(wire);
        from.outputs.add(wire.port);
        retire(wire.port.replace(wire));
        settle(wire.to);
    }

    private static boolean hasEvents(Stone stone) {
        return stone.kept() > 0 || stone.gate.holder() != null || (stone instanceof Source<?> s && s.started);
    }

    synchronized void disconnect(Port<?> port) {
        port.owner.outputs.remove(port);
        retire(port.replace(null));
    }

    /** Forgets a wire that will carry nothing more. */
    synchronized void retire(@Nullable Wire wire) {
        if (wire != null) {
            wire.to.inputs.remove(wire);
            settle(wire.to);
            sweep();
            notifyAll();
        }
    }

    /** Checks the graph, and returns the sources that the caller is now to start. */
    synchronized List<Source<?>> claimSources() {
        checkOpen();
        checkComplete("cannot start ", stones);
        List<Source<?>> fresh = new ArrayList<>();
        for (Stone stone : stones) {
            if (stone instanceof Source<?> source && !source.started) {
                source.started = true;
                fresh.add(source);
            }
        }
        return fresh;
    }

    private static void checkComplete(String refusal, Set<Stone> part) {
        for (Stone stone : part) {
            String lack = stone.lack();
            if (lack != null) {
                throw new IllegalStateException(refusal + stone + ", as " + lack);
            }
        }
    }

    synchronized void checkUnfed(Stone stone) {
        for (Wire wire : stone.inputs) {
            if (wire.port.wire() == wire) {
                throw new IllegalStateException(
                        "cannot remove " + stone + ": " + wire.from() + " is wired to it; rewire or remove that first");
            }
        }
    }

    /** Stops a stone on a worker, as closing a subscription waits for its handler, however long that takes. */
    synchronized void stop(Stone stone, Patience patience) {
        checkOpen();
        var stopped = new AtomicBoolean();
        workers.run(() -> {
            try {
                stone.stop();
            } finally {
                stopped.set(true);
                wake();
            }
        });
        while (!stopped.get()) {
            if (!patience.await(this)) {
                throw new DeadlineException(stone + " was still busy after " + patience);
            }
        }
    }

    /** Waits for the events on wires that have been replaced, and for an end that has begun. */
    synchronized void awaitIdle(Stone stone, Patience patience) {
        while (!stone.inputs.isEmpty() || stone.state == Stone.State.ENDING) {
            checkOpen();
            if (!patience.await(this)) {
                throw new DeadlineException(stone + " was still busy after " + patience);
            }
        }
    }

    synchronized void remove(Stone stone) {
        checkUnfed(stone);
        if (stone.kept() > 0) {
            throw new IllegalStateException("cannot remove " + stone + ": it holds " + stone.kept() + " events");
        }
        boolean cutShort = stone instanceof Source && stone.state == Stone.State.OPEN;
        stones.remove(stone);
        stone.state = Stone.State.ENDED;
        stone.gate.shut(stone::discard);
        for (Port<?> port : List.copyOf(stone.outputs)) {
            Wire wire = port.wire();
            if (cutShort && wire != null) {
                wire.to.inputs.remove(wire);
                wire.to.inputsChanged();
                stone.outputs.remove(port);
                port.replace(null); // with no end spread, as a replacement may be about to be wired
            } else {
                disconnect(port);
            }
        }
        notifyAll();
    }

    /** Lets a stone finish, behind the events that wait at its gate. */
    synchronized void end(Stone stone) {
        if (stone.state == Stone.State.OPEN) {
            stone.state = Stone.State.ENDING;
            inside(stone, () -> finish(stone), () -> ended(stone));
        }
    }

    private static void finish(Stone stone) {
        try {
            stone.finish();
        } finally {
            stone.gate.shut(stone::discard);
        }
    }

    private synchronized void ended(Stone stone) {
        stone.state = Stone.State.ENDED;
        targets(stone).forEach(this::settle);
        if (stone instanceof Source) {
            sweep();
        }
        notifyAll();
    }

    /** Has an open stone look at its inputs again, though no event came. */
    synchronized void review(Stone stone, Runnable look) {
        if (stone.state == Stone.State.OPEN) {
            reviewing.add(stone);
            inside(stone, look, () -> reviewed(stone));
        }
    }

    private synchronized void reviewed(Stone stone) {
        reviewing.remove(stone);
        notifyAll();
    }

    synchronized boolean isReviewing(Stone stone) {
        return reviewing.contains(stone);
    }

    private void inside(Stone stone, Runnable action, Runnable afterwards) {
        workers.run(() -> {
            boolean entered = false;
            try {
                stone.gate.enter();
                entered = true;
                action.run();
            } catch (RuntimeException e) {
                if (entered || !(e instanceof ClosedException)) {
                    report(e);
                }
            } finally {
                if (entered) {
                    stone.gate.leave();
                }
                afterwards.run();
            }
        });
    }

    private void settle(Stone stone) {
        if (stone.inputs.stream().anyMatch(wire -> wire.from().broken)) {
            stone.broken = true;
        }
        if (haveEnded(stone.inputs)) {
            end(stone);
        } else {
            stone.inputsChanged();
        }
    }

    static boolean haveEnded(Collection<Wire> wires) {
        return !wires.isEmpty() && wires.stream().allMatch(wire -> wire.from().state == Stone.State.ENDED);
    }

    /** Once the sources of data have ended, ends what no end would ever reach: timers, and stones with no input. */
    private void sweep() {
        List<Stone> sources = stones.stream().filter(Source.class::isInstance).toList();
        List<Stone> data =
                sources.stream().filter(stone -> !(stone instanceof Timer)).toList();
        List<Stone> leading = data.isEmpty() ? sources : data;
        if (leading.isEmpty() || leading.stream().anyMatch(stone -> stone.state != Stone.State.ENDED)) {
            return;
        }
        boolean broken = leading.stream().anyMatch(stone -> stone.broken);
        for (Stone stone : stones) {
            if (stone.inputs.isEmpty() && stone.state == Stone.State.OPEN) {
                stone.broken = stone.broken || broken;
                end(stone);
            }
        }
    }

    synchronized void awaitEnd(Patience patience) {
        Thread me = Thread.currentThread();
        for (Stone stone : stones) {
            if (stone.gate.holder() == me) {
                throw new IllegalStateException(stone + " cannot wait for the end of its own graph");
            } else if (stone instanceof Source<?> source && !source.started) {
                throw new IllegalStateException(stone + " has not started; call start() first");
            }
        }
        stones.stream().filter(stone -> haveEnded(stone.inputs)).forEach(this::settle);
        sweep();
        while (true) {
            checkOpen();
            Failures.throwAny(failures.take());
            List<Stone> open = stones.stream()
                    .filter(stone -> stone.state != Stone.State.ENDED)
                    .toList();
            if (open.isEmpty()) {
                return;
            }
            if (!patience.await(this)) {
                Stone first = open.stream()
                        .filter(stone -> stone.gate.isFrozen())
                        .findFirst()
                        .orElse(open.get(0));
                throw new DeadlineException(open.size() + " stones had not ended after " + patience + ", among them "
                        + first + (first.gate.isFrozen() ? ", which is frozen" : ""));
            }
        }
    }

    /** Logs a failure that has no caller to be thrown to, and keeps it for {@code awaitEnd}. */
    synchronized void report(RuntimeException failure) {
        failures.addAndLog(failure);
        notifyAll();
    }

    /** Keeps a subscription's failure for {@code awaitEnd}. */
    synchronized void relay(RuntimeException failure) {
        failures.add(failure);
        notifyAll();
    }

    synchronized void wake() {
        notifyAll();
    }

    synchronized boolean isClosed() {
        return closed;
    }

    /** Stops all stones, and returns what there is to throw. */
    synchronized @Nullable RuntimeException close() {
        closed = true;
        RuntimeException failure = null;
        for (RuntimeException next = failures.take(); next != null; next = failures.take()) {
            failure = Failures.join(failure, next);
        }
        for (Stone stone : stones) {
            if (stone.kept() > 0) {
                String loss = stone + " still held " + stone.kept() + " events when its graph was closed";
                failure = Failures.join(failure, new TidegateException(loss));
            }
            stone.broken = true;
            stone.gate.shut(stone::discard);
        }
        notifyAll();
        return failure;
    }

    private void checkOpen() {
        if (closed) {
            throw new ClosedException("the graph is closed");
        }
    }

    /** {@return a stone, and all that feed it by way of passable ones} */
    static Set<Stone> upstream(Stone start, Predicate<Stone> passable) {
        return walk(start, stone -> stone.inputs.stream().map(Wire::from).filter(passable));
    }

    private static Stream<Stone> targets(Stone stone) {
        return stone.outputs.stream().map(port -> Objects.requireNonNull(port.wire()).to);
    }

    private static Set<Stone> walk(Stone start, Function<Stone, Stream<Stone>> neighbours) {
        Set<Stone> seen = new LinkedHashSet<>(List.of(start));
        for (var next = new ArrayDeque<>(seen); !next.isEmpty(); ) {
            neighbours.apply(next.remove()).filter(seen::add).forEach(next::add);
        }
        return seen;
    }
}
