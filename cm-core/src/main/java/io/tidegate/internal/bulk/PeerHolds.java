package io.tidegate.internal.bulk;

import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.loop.Timer;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.schedule.HoldRhythm;
import io.tidegate.schedule.PullScheduler;
import java.util.HashMap;
import java.util.Map;

/**
 * The peers that have asked for no pulls, or soon will. The lock of {@link PullCoordinator} guards it, and all but {@link #answer} and the
 * questions belong to the loop.
 *
 * <p>Before a hold that it foresees, it pauses that peer's pulls and tells it, so that the hold need not wait. From then on only the peer's
 * word ends the pause.
 */
final class PeerHolds {
    private final LoopScheduler loop;
    private final Object lock;
    private final PullScheduler<?> scheduler;
    private final PullTrace trace;
    private final Map<ConnectionTransfers, Holder> holders = new HashMap<>();

    private enum State {
        FREE,
        PAUSING,
        PAUSED,
        ASKED,
        HELD
    }

    PeerHolds(LoopScheduler loop, Object lock, PullScheduler<?> scheduler, PullTrace trace) {
        this.loop = loop;
        this.lock = lock;
        this.scheduler = scheduler;
        this.trace = trace;
    }

    int count() {
        return (int) holders.values().stream().filter(Holder::isHeld).count();
    }

    boolean isHeld(ConnectionTransfers connection) {
        Holder holder = holders.get(connection);
        return holder != null && holder.isHeld();
    }

    boolean hasEverHeld(ConnectionTransfers connection) {
        return holders.containsKey(connection);
    }

    /** Takes a HOLD: a hold, or with 0 a release. */
    void take(ConnectionTransfers connection, long serial) {
        holders.computeIfAbsent(connection, Holder::new).take(serial);
        answer(connection);
    }

    void forget(ConnectionTransfers connection) {
        Holder holder = holders.remove(connection);
        if (holder != null) {
            holder.timer.cancel();
            holder.traceEnd();
        }
    }

    /** Tells a peer that has no read in flight so, if that is news. It runs under the lock, so a job sends it. */
    void answer(ConnectionTransfers connection) {
        Holder holder = holders.isEmpty() ? null : holders.get(connection);
        if (holder == null
                || (holder.state != State.ASKED && holder.state != State.PAUSING)
                || scheduler.inFlight(connection) > 0) {
            return;
        }
        boolean asked = holder.state == State.ASKED;
        holder.state = asked ? State.HELD : State.PAUSED;
        holder.send(asked ? 0 : FrameType.IN_ADVANCE, asked ? holder.serial : holder.frames);
    }

    private final class Holder {
        final ConnectionTransfers connection;
        final HoldRhythm rhythm = new HoldRhythm();
        final Timer timer;
        State state = State.FREE;
        long frames;
        long serial;
        long since;
        long pauseNanos;

        @SuppressWarnings("NullAway") // the timer is not set yet
        Holder(ConnectionTransfers connection) {
            this.connection = connection;
            timer = loop.timer(this::onTime);
        }

        boolean isHeld() {
            return state == State.ASKED || state == State.HELD;
        }

        void take(long number) {
            boolean wasHeld = isHeld();
            frames++;
            serial = number;
            timer.cancel();
            if (number == 0 || !wasHeld) {
                traceEnd();
                since = PullTrace.now();
            }
            state = number == 0 ? State.FREE : State.ASKED;
            scheduler.hold(connection, number != 0);
            if (number != 0) {
                rhythm.held(loop.now());
            } else if (wasHeld) {
                rhythm.released(loop.now(), scheduler.leadOf(connection)).ifPresent(pause -> {
                    pauseNanos = pause.until() - pause.from();
                    timer.set(pause.from());
                });
            }
        }

        void traceEnd() {
            if (state != State.FREE) {
                trace.span(isHeld() ? "hold" : "pause", connection.host.peer().name(), since);
            }
        }

        void send(int flags, long number) {
            loop.execute(() -> connection.host.writer().sendNumber(FrameType.HELD, flags, 0, number));
        }

        /** With nothing to pull, a hold does not wait anyway. */
        private void onTime() {
            synchronized (lock) {
                if (state == State.FREE && connection.hasPulls()) {
                    state = State.PAUSING;
                    since = PullTrace.now();
                    scheduler.hold(connection, true);
                    timer.set(pauseNanos);
                    answer(connection);
                } else if (state == State.PAUSED) {
                    send(FrameType.OVERDUE, 0);
                } else if (state == State.PAUSING) {
                    traceEnd();
                    state = State.FREE;
                    scheduler.hold(connection, false);
                }
            }
            connection.host.carrier().pullsChanged();
        }
    }
}
