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
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The program's holds on pulls from this manager. It belongs to the loop, but for {@link #hold}.
 *
 * <p>Only a peer that has offers is told, and waited for. Any other is told just before its next offer, so a hold with
 * nothing on offer costs no traffic. A lossy subscriber must hold nobody up, so one that is late with its answer is not
 * waited for again until it has answered.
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
    private int count;
    private long serial;

    SenderHolds(LoopScheduler loop) {
        this.loop = loop;
        lossyTimer = loop.timer(this::giveUpOnLossy);
    }

    /** Returns once no read is in flight. */
    public PullHold hold(Loop running, Duration timeout) {
        running.checkMayWait("holdPulls");
        running.call(this::begin);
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

    public boolean isHolding() {
        return count > 0;
    }

    void add(ConnectionTransfers connection) {
        connections.add(connection);
    }

    void beforeOffer(ConnectionTransfers connection) {
        if (count > 0) {
            tell(connection);
        } else if (serial > 0 && everTold.add(connection)) {
            // An empty hold, from which the peer learns to keep its chunks short before the next real one.
            connection.send(FrameType.HOLD, serial);
            connection.send(FrameType.HOLD, 0);
        }
    }

    /** A peer has no read in flight. The answer to an earlier hold says nothing of this one. */
    void held(ConnectionTransfers connection, long answered) {
        lateLossy.remove(connection);
        if (answered == serial && reading.remove(connection)) {
            changed.raise();
        }
    }

    void forget(ConnectionTransfers connection) {
        connections.remove(connection);
        told.remove(connection);
        everTold.remove(connection);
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

    void begin() {
        assert loop.inLoop();
        if (count++ == 0) {
            serial++;
            connections.stream().filter(ConnectionTransfers::hasOffers).forEach(connection -> {
                if (!lateLossy.contains(connection) || connection.hasFirmOffers()) {
                    reading.add(connection);
                }
                tell(connection);
            });
            if (!reading.isEmpty()) {
                lossyTimer.set(LOSSY_NANOS);
            }
        }
    }

    private void giveUpOnLossy() {
        reading.stream().filter(connection -> !connection.hasFirmOffers()).forEach(lateLossy::add);
        reading.removeIf(connection -> !connection.hasFirmOffers());
        changed.raise();
    }

    void end() {
        assert loop.inLoop();
        if (--count == 0) {
            told.forEach(connection -> connection.send(FrameType.HOLD, 0));
            told.clear();
            reading.clear();
            lossyTimer.cancel();
            connections.forEach(ConnectionTransfers::holdEnded);
        }
    }

    private void tell(ConnectionTransfers connection) {
        everTold.add(connection);
        if (told.add(connection)) {
            connection.send(FrameType.HOLD, serial);
        }
    }
}
