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
 * never held while a user's function runs, and an event takes it only to wait, after a rewiring or for a gap.
 */
final class Wiring {
    final GraphThreads threads = new GraphThreads();

    private final Set<Stone> stones = new LinkedHashSet<>();
    private final GraphFailures failures = new GraphFailures();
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

    synchronized void connect(Edge edge) {
        checkOpen();
        Stone from = edge.from();
        String refusal = "cannot wire " + from + " to " + edge.to + ": ";
        if (!stones.contains(from) || !stones.contains(edge.to)) {
            throw new IllegalArgumentException(refusal + "one was removed, or is in another graph");
        }
        Set<Stone> feeding = upstream(from, stone -> true);
        if (feeding.contains(edge.to)) {
            throw new IllegalArgumentException(refusal + "that makes a cycle");
        }
        if (edge.to.state != Stone.State.OPEN || (edge.input instanceof Inlet<?> inlet && inlet.ended)) {
            throw new IllegalStateException(refusal + "that input has ended");
        }
        if (feeding.stream().anyMatch(Wiring::hasEvents)) {
            checkComplete(refusal + "events would reach ", walk(edge.to, Wiring::targets));
        }
        edge.to.inputs.add(edge);
        from.outputs.add(edge.port);
        retire(edge.port.replace(edge));
        settle(edge.to);
    }

    private static boolean hasEvents(Stone stone) {
        return stone.kept() > 0 || stone.lock.holder() != null || (stone instanceof Source<?> s && s.started);
    }

    synchronized void disconnect(OutputPort<?> port) {
        port.owner.outputs.remove(port);
        retire(port.replace(null));
    }

    /** Forgets a wire that will carry nothing more. */
    synchronized void retire(@Nullable Edge edge) {
        if (edge != null) {
            edge.to.inputs.remove(edge);
            settle(edge.to);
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
        for (Edge edge : stone.inputs) {
            if (edge.port.edge() == edge) {
                throw new IllegalStateException(
                        "cannot remove " + stone + ": " + edge.from() + " is wired to it; rewire or remove that first");
            }
        }
    }

    /** Stops a stone on a worker, as closing a subscription waits for its handler, however long that takes. */
    synchronized void stop(Stone stone, WaitLimit limit) {
        checkOpen();
        var stopped = new AtomicBoolean();
        threads.run(() -> {
            try {
                stone.stop();
            } finally {
                stopped.set(true);
                wake();
            }
        });
        while (!stopped.get()) {
            if (!limit.await(this)) {
                throw new DeadlineException(stone + " was still busy after " + limit);
            }
        }
    }

    /** Waits for the events on wires that have been replaced, and for an end that has begun. */
    synchronized void awaitIdle(Stone stone, WaitLimit limit) {
        while (!stone.inputs.isEmpty() || stone.state == Stone.State.ENDING) {
            checkOpen();
            if (!limit.await(this)) {
                throw new DeadlineException(stone + " was still busy after " + limit);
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
        stone.lock.shut(stone::discard);
        for (OutputPort<?> port : List.copyOf(stone.outputs)) {
            Edge edge = port.edge();
            if (cutShort && edge != null) {
                edge.to.inputs.remove(edge);
                edge.to.inputsChanged();
                stone.outputs.remove(port);
                port.replace(null); // with no end spread, as a replacement may be about to be wired
            } else {
                disconnect(port);
            }
        }
        notifyAll();
    }

    /** Lets a stone finish, behind the events that wait for its lock. */
    synchronized void end(Stone stone) {
        if (stone.state == Stone.State.OPEN) {
            stone.state = Stone.State.ENDING;
            inside(stone, () -> finish(stone), () -> ended(stone));
        }
    }

    private static void finish(Stone stone) {
        try {
            stone.finish();
        } catch (RuntimeException e) {
            stone.broken = true;
            throw e;
        } finally {
            stone.lock.shut(stone::discard);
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
        threads.run(() -> {
            boolean entered = false;
            try {
                stone.lock.enter();
                entered = true;
                action.run();
            } catch (RuntimeException e) {
                if (entered || !(e instanceof ClosedException)) {
                    report(e);
                }
            } finally {
                if (entered) {
                    stone.lock.leave();
                }
                afterwards.run();
            }
        });
    }

    private void settle(Stone stone) {
        if (stone.inputs.stream().anyMatch(edge -> edge.from().broken)) {
            stone.broken = true;
        }
        if (haveEnded(stone.inputs)) {
            end(stone);
        } else {
            stone.inputsChanged();
        }
    }

    static boolean haveEnded(Collection<Edge> edges) {
        return !edges.isEmpty() && edges.stream().allMatch(edge -> edge.from().state == Stone.State.ENDED);
    }

    /** Once the sources of data have ended, ends what no end would ever reach: timers, and stones with no input. */
    private void sweep() {
        List<Stone> sources = stones.stream().filter(Source.class::isInstance).toList();
        List<Stone> data = sources.stream()
                .filter(stone -> !(stone instanceof TimerSource))
                .toList();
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

    synchronized void awaitEnd(WaitLimit limit) {
        Thread me = Thread.currentThread();
        for (Stone stone : stones) {
            if (stone.lock.holder() == me) {
                throw new IllegalStateException(stone + " cannot wait for the end of its own graph");
            } else if (stone instanceof Source<?> source && !source.started) {
                throw new IllegalStateException(stone + " has not started; call start() first");
            }
        }
        stones.stream().filter(stone -> haveEnded(stone.inputs)).forEach(this::settle);
        sweep();
        while (true) {
            checkOpen();
            GraphFailures.throwAny(failures.take());
            List<Stone> open = stones.stream().filter(Stone::isActive).toList();
            if (open.isEmpty()) {
                return;
            }
            if (!limit.await(this)) {
                Stone first = open.stream()
                        .filter(stone -> stone.lock.isFrozen())
                        .findFirst()
                        .orElse(open.get(0));
                throw new DeadlineException(open.size() + " stones had not ended after " + limit + ", among them "
                        + first + (first.lock.isFrozen() ? ", which is frozen" : ""));
            }
        }
    }

    /** Logs a failure that has no caller to be thrown to, and keeps it for {@code awaitEnd}. */
    synchronized void report(RuntimeException failure) {
        failures.addAndLog(failure);
        notifyAll();
    }

    /** Keeps a subscription's or a publication's failure for {@code awaitEnd}. */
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
            failure = GraphFailures.join(failure, next);
        }
        for (Stone stone : stones) {
            if (stone instanceof SubscriptionSource<?> source) {
                source.receipts.closing();
            }
        }
        for (Stone stone : stones) {
            if (stone.kept() > 0) {
                String loss = stone + " still held " + stone.kept() + " events when its graph was closed";
                failure = GraphFailures.join(failure, new TidegateException(loss));
            }
            stone.broken = true;
            stone.lock.shut(stone::discard);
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
        return walk(start, stone -> stone.inputs.stream().map(Edge::from).filter(passable));
    }

    private static Stream<Stone> targets(Stone stone) {
        return stone.outputs.stream().map(port -> Objects.requireNonNull(port.edge()).to);
    }

    private static Set<Stone> walk(Stone start, Function<Stone, Stream<Stone>> neighbours) {
        Set<Stone> seen = new LinkedHashSet<>(List.of(start));
        for (var next = new ArrayDeque<>(seen); !next.isEmpty(); ) {
            neighbours.apply(next.remove()).filter(seen::add).forEach(next::add);
        }
        return seen;
    }
}
