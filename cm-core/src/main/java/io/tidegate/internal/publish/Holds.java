package io.tidegate.internal.publish;

import io.tidegate.DeadlineException;
import io.tidegate.PullHold;
import io.tidegate.internal.connection.Connections;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Signal;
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
 * nothing on offer costs no traffic.
 */
public final class Holds {
    private final Loop loop;
    private final Connections connections;
    private final Duration timeout;
    private final Signal changed = new Signal();
    private final Set<Session> told = new HashSet<>();
    private final Set<Session> reading = ConcurrentHashMap.newKeySet();
    private final Set<Session> everTold = new HashSet<>();
    private int count;
    private long serial;

    Holds(Loop loop, Connections connections, Duration timeout) {
        this.loop = loop;
        this.connections = connections;
        this.timeout = timeout;
    }

    /** Returns once no read is in flight. */
    public PullHold hold() {
        loop.checkMayWait("holdPulls");
        loop.call(this::begin);
        var released = new AtomicBoolean();
        PullHold hold = () -> {
            if (!released.getAndSet(true)) {
                loop.execute(this::end);
            }
        };
        try {
            awaitQuiet();
            return hold;
        } catch (RuntimeException e) {
            hold.close();
            throw e;
        }
    }

    public boolean isHolding() {
        return count > 0;
    }

    void beforeOffer(Session session) {
        if (count > 0) {
            tell(session);
        } else if (serial > 0 && everTold.add(session)) {
            // An empty hold, from which the peer learns to keep its chunks short before the next real one.
            session.outlet().sendNumber(FrameType.HOLD, 0, serial);
            session.outlet().sendNumber(FrameType.HOLD, 0, 0);
        }
    }

    /** A peer has no read in flight. The answer to an earlier hold says nothing of this one. */
    void held(Session session, long answered) {
        if (answered == serial && reading.remove(session)) {
            changed.raise();
        }
    }

    void closed(Session session) {
        told.remove(session);
        everTold.remove(session);
        held(session, serial);
    }

    private void awaitQuiet() {
        Deadline deadline = Deadline.after(timeout);
        while (true) {
            long seen = changed.epoch();
            Optional<Session> late = reading.stream().findAny();
            if (late.isEmpty()) {
                return;
            }
            if (!loop.await(changed, seen, deadline, false)) {
                throw new DeadlineException(late.get().who() + " was still pulling after " + deadline
                        + " (peer-timeout); pull.chunk at that end bounds what it has in flight");
            }
        }
    }

    private void begin() {
        if (count++ == 0) {
            serial++;
            connections.all().stream().filter(PeerSubscribers::hasOffers).forEach(session -> {
                reading.add(session);
                tell(session);
            });
        }
    }

    private void end() {
        if (--count == 0) {
            told.forEach(session -> session.outlet().sendNumber(FrameType.HOLD, 0, 0));
            told.clear();
            reading.clear();
        }
    }

    private void tell(Session session) {
        everTold.add(session);
        if (told.add(session)) {
            session.outlet().sendNumber(FrameType.HOLD, 0, serial);
        }
    }
}
