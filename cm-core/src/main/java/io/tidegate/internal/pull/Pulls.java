package io.tidegate.internal.pull;

import io.tidegate.internal.connection.Session;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Timer;
import io.tidegate.schedule.PullScheduler;
import io.tidegate.schedule.Schedule;
import io.tidegate.schedule.Span;
import io.tidegate.schedule.Transfer;
import io.tidegate.spi.Body;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.Chunk;
import io.tidegate.spi.PullSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A manager's one scheduler, shared by its transports under this object's lock. The rest belongs to the loop: it tells
 * each peer whose events are waiting when the window shuts and opens, so that the peer's deadlines can stand still.
 */
public final class Pulls {
    private static final long LONGEST_LOOK_NANOS = 1_000_000_000;

    private final PullScheduler<Started> scheduler;
    private final Trace trace;
    private final Timer edge;
    private final Map<Session, Integer> waiting = new HashMap<>();
    private volatile Schedule schedule;
    private boolean shut;

    public Pulls(Loop loop, Schedule schedule, Trace trace) {
        this.schedule = schedule;
        this.trace = trace;
        this.scheduler = new PullScheduler<>(schedule, Trace::now, System::nanoTime);
        this.edge = loop.timer(this::followWindow);
    }

    /** A pull that has its memory. */
    public final class Started {
        private final PullSource source;
        private final Body target;
        private final Trace.Subject subject;
        private final Transfer<Started> transfer;
        private long firstChunkAt;

        private Started(Session session, PullSource source, Body target, Trace.Subject subject) {
            this.source = source;
            this.target = target;
            this.subject = subject;
            transfer = scheduler.add(
                    this, session.carrier(), session, target.length(), source.preferredChunk(), source.depth());
        }

        /** Hands out no more of its chunks. From any thread. */
        public void stop() {
            synchronized (Pulls.this) {
                scheduler.remove(transfer);
            }
        }

        /** Returns whether every chunk has been handed out and is done. */
        public boolean isDone() {
            synchronized (Pulls.this) {
                return transfer.isDone();
            }
        }

        public void trace(@Nullable String failure) {
            synchronized (Pulls.this) {
                trace.pull(subject, target.length(), firstChunkAt, failure);
            }
        }
    }

    /** Queues a pull. The caller then tells the session's carrier. */
    public synchronized Started start(Session session, PullSource source, Body target, Trace.Subject subject) {
        return new Started(session, source, target, subject);
    }

    /** From any thread. */
    public synchronized @Nullable Chunk next(Carrier lane) {
        io.tidegate.schedule.Chunk<Started> chunk = scheduler.next(lane);
        if (chunk == null) {
            return null;
        }
        Started pull = chunk.transfer().handle();
        if (pull.firstChunkAt == 0) {
            pull.firstChunkAt = chunk.startedAt();
        }
        trace.window(schedule, chunk.startedAt());
        return new Admitted(chunk, pull);
    }

    /** From any thread. */
    public synchronized long nanosUntilNext(Carrier lane) {
        return scheduler.nanosUntilNext(lane);
    }

    public void replace(Schedule replacement, List<Session> sessions) {
        synchronized (this) {
            schedule = replacement;
            scheduler.replace(replacement);
        }
        followWindow();
        sessions.forEach(this::tell);
        sessions.stream().map(Session::carrier).distinct().forEach(Carrier::pullsChanged);
    }

    /** Tells a peer of the schedule. */
    public void tell(Session session) {
        session.tellSchedule(schedule.restricts(), shut && waiting.containsKey(session));
    }

    /** Counts an event from its announcement. */
    public void announced(Session session) {
        waiting.merge(session, 1, Integer::sum);
        if (!edge.isSet()) {
            followWindow();
        }
        tell(session);
    }

    /** Counts an event out, once its pull has ended in any way. */
    public void ended(Session session) {
        waiting.computeIfPresent(session, (unused, count) -> count == 1 ? null : count - 1);
        tell(session);
    }

    public synchronized void forget(Session session) {
        scheduler.forget(session);
    }

    private void followWindow() {
        long now = Trace.now();
        Span window = waiting.isEmpty() ? null : schedule.windowAtOrAfter(now);
        boolean wasShut = shut;
        shut = window != null && window.opens() > now;
        if (shut != wasShut) {
            waiting.keySet().forEach(this::tell);
        }
        if (window != null) {
            edge.set(Math.min((shut ? window.opens() : window.shuts()) - now, LONGEST_LOOK_NANOS));
        }
    }

    private final class Admitted implements Chunk {
        private final io.tidegate.schedule.Chunk<Started> chunk;
        private final Started pull;

        Admitted(io.tidegate.schedule.Chunk<Started> chunk, Started pull) {
            this.chunk = chunk;
            this.pull = pull;
        }

        @Override
        public PullSource source() {
            return pull.source;
        }

        @Override
        public Body target() {
            return pull.target;
        }

        @Override
        public long offset() {
            return chunk.offset();
        }

        @Override
        public long length() {
            return chunk.length();
        }

        @Override
        public void done() {
            synchronized (Pulls.this) {
                scheduler.finished(chunk);
                trace.chunk(pull.subject, chunk.offset(), chunk.length(), chunk.startedAt());
            }
        }
    }
}
