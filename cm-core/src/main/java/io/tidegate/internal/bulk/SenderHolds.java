package io.tidegate.internal.bulk;

import io.tidegate.DeadlineException;
import io.tidegate.PullHold;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.loop.Signal;
import io.tidegate.internal.loop.Timer;
import io.tidegate.internal.wire.FrameType;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The program's holds on pulls from this manager. It belongs to the loop, but for {@link #hold}, with which it shares its monitor.
 *
 * <p>Only a peer that has offers is told, and waited for. Any other is told just before its next offer, so a hold with
 * nothing on offer costs no traffic. A lossy subscriber must hold nobody up, so one that is late with its answer is not
 * waited for again until it has answered. A peer that has foreseen the hold, and paused, is not waited for; and if all have, nor is the loop.
 */
public final class SenderHolds {
    private static final long LOSSY_NANOS = 20_000_000;

    private final LoopScheduler loop;
    private final Timer lossyTimer;
    private final Set<ConnectionTransfers> connections = new HashSet<>();
    private final Signal changed = new Signal();
    private final Set<ConnectionTransfers> told = new HashSet<>();
    private final Set<ConnectionTransfers> reading = ConcurrentHashMap.newKeySet();
    private final Set<ConnectionTransfers> everTold = new HashSet<>();
    private final Set<ConnectionTransfers> lateLossy = new HashSet<>();
    private final Set<ConnectionTransfers> paused = new HashSet<>();

    /** How many HOLD frames each peer has been sent. A pause counts only if its peer had seen them all. */
    private final Map<ConnectionTransfers, Long> frames = new HashMap<>();

    /** The peers that may have offers, and have not paused. */
    private final Set<ConnectionTransfers> mayRead = new HashSet<>();

    /** Holds that are in force already, and that the loop has yet to tell of. */
    private int early;

    private int count;
    private long serial;

    SenderHolds(LoopScheduler loop) {
        this.loop = loop;
        lossyTimer = loop.timer(this::giveUpOnLossy);
    }

    /** Returns once no read is in flight. */
    public PullHold hold(Loop running, Duration timeout) {
        running.checkMayWait("holdPulls");
        if (beginEarly()) {
            loop.execute(this::catchUp);
        } else {
            running.call(this::begin);
        }
        var released = new AtomicBoolean();
        PullHold hold = () -> {
            if (!released.getAndSet(true)) {
                loop.execute(this::end);
            }
        };
        try {
            awaitQuiet(running, timeout);
            return hold;
        } catch (RuntimeException e) {
            hold.close();
            throw e;
        }
    }

    public synchronized boolean isHolding() {
        return count + early > 0;
    }

    synchronized void add(ConnectionTransfers connection) {
        connections.add(connection);
    }

    synchronized void beforeOffer(ConnectionTransfers connection) {
        catchUp();
        if (!paused.contains(connection)) {
            mayRead.add(connection);
        }
        if (count > 0) {
            tell(connection);
        } else if (serial > 0 && everTold.add(connection)) {
            // An empty hold, from which the peer learns to keep its chunks short before the next real one.
            send(connection, serial);
            send(connection, 0);
        }
    }

    /** A peer has paused of its own accord, after so many HOLD frames. */
    synchronized void paused(ConnectionTransfers connection, long seen) {
        catchUp();
        if (seen == frames.getOrDefault(connection, 0L)) {
            paused.add(connection);
            mayRead.remove(connection);
            if (count > 0) {
                tell(connection);
            }
        }
    }

    synchronized void overdue(ConnectionTransfers connection) {
        catchUp();
        if (count == 0 && paused.contains(connection)) {
            send(connection, 0);
        }
    }

    /** A peer has no read in flight. The answer to an earlier hold says nothing of this one. */
    synchronized void held(ConnectionTransfers connection, long answered) {
        lateLossy.remove(connection);
        if (answered == serial && reading.remove(connection)) {
            changed.raise();
        }
    }

    synchronized void forget(ConnectionTransfers connection) {
        connections.remove(connection);
        told.remove(connection);
        everTold.remove(connection);
        paused.remove(connection);
        frames.remove(connection);
        mayRead.remove(connection);
        held(connection, serial);
    }

    private void awaitQuiet(Loop running, Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        while (true) {
            long seen = changed.epoch();
            Optional<ConnectionTransfers> late = reading.stream().findAny();
            if (late.isEmpty()) {
                return;
            }
            if (!running.await(changed, seen, deadline, false)) {
                throw new DeadlineException(late.get().host.who() + " was still pulling after " + deadline
                        + " (peer-timeout); pull.chunk at that end bounds what it has in flight");
            }
        }
    }

    /** Begins a hold from any thread, if no peer may be reading. */
    synchronized boolean beginEarly() {
        boolean quiet = mayRead.isEmpty() && count == 0;
        early += quiet ? 1 : 0;
        return quiet;
    }

    private synchronized void catchUp() {
        for (; early > 0; early--) {
            raise();
        }
    }

    /** A peer has answered its last offer. */
    synchronized void drained(ConnectionTransfers connection) {
        mayRead.remove(connection);
    }

    synchronized void begin() {
        catchUp();
        raise();
    }

    private void raise() {
        assert loop.inLoop();
        if (count++ == 0) {
            serial++;
            connections.stream()
                    .filter(connection -> connection.hasOffers() || paused.contains(connection))
                    .forEach(connection -> {
                        if (!paused.contains(connection)
                                && (!lateLossy.contains(connection) || connection.hasFirmOffers())) {
                            reading.add(connection);
                        }
                        tell(connection);
                    });
            if (!reading.isEmpty()) {
                lossyTimer.set(LOSSY_NANOS);
            }
        }
    }

    private synchronized void giveUpOnLossy() {
        reading.stream().filter(connection -> !connection.hasFirmOffers()).forEach(lateLossy::add);
        reading.removeIf(connection -> !connection.hasFirmOffers());
        changed.raise();
    }

    void end() {
        assert loop.inLoop();
        if (lower()) {
            connections.forEach(ConnectionTransfers::holdEnded);
        }
    }

    /** Returns whether that was the last hold. */
    private synchronized boolean lower() {
        catchUp();
        if (--count == 0) {
            told.forEach(connection -> send(connection, 0));
            told.clear();
            reading.clear();
            lossyTimer.cancel();
        }
        return count == 0;
    }

    private void send(ConnectionTransfers connection, long number) {
        if (number == 0 && paused.remove(connection) && connection.hasOffers()) {
            mayRead.add(connection);
        }
        frames.merge(connection, 1L, Long::sum);
        connection.send(FrameType.HOLD, number);
    }

    private void tell(ConnectionTransfers connection) {
        everTold.add(connection);
        if (told.add(connection)) {
            send(connection, serial);
        }
    }
}
