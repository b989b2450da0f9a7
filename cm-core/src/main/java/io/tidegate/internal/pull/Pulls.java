package io.tidegate.internal.pull;

import io.tidegate.PullPolicy;
import io.tidegate.Task;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.schedule.PullScheduler;
import io.tidegate.schedule.Schedule;
import io.tidegate.schedule.Transfer;
import io.tidegate.spi.Body;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.Chunk;
import io.tidegate.spi.PullSource;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A manager's one scheduler, shared by its transports under this object's lock, with all that steers it: the schedule,
 * the program's policies and the peers' holds. A method belongs to the loop unless it says otherwise.
 */
public final class Pulls {
    /** A policy is asked between chunks, so with one, no transport may take a whole event at once. */
    private static final long POLICY_CHUNK = 1 << 20;

    private final Loop loop;
    private final Supplier<List<Session>> sessions;
    private final PullScheduler<Started> scheduler;
    private final Trace trace;
    private final Policies policies = new Policies();
    private final PeerHolds holds;
    private final Demand demand;
    private volatile Schedule schedule;
    private Runnable onLoosened = () -> {};
    private long running;
    private long pulledBytes;
    private long pulledEvents;
    private long failures;

    /** The figures of a manager's pulls at one moment. {@code waiting} counts the events that are announced. */
    public record View(
            String schedule,
            Optional<Duration> nextWindow,
            Optional<String> shortfall,
            long waiting,
            long backlogBytes,
            long chunksInFlight,
            long holdingPublishers,
            long pulledEvents,
            long pulledBytes,
            long failures) {}

    public Pulls(Loop loop, Schedule schedule, Trace trace, Supplier<List<Session>> sessions) {
        this.loop = loop;
        this.sessions = sessions;
        this.schedule = schedule;
        this.trace = trace;
        this.scheduler = new PullScheduler<>(schedule, Trace::now, System::nanoTime);
        this.holds = new PeerHolds(scheduler, trace);
        this.demand = new Demand(loop, schedule, () -> !policies.isEmpty(), this::hasWork);
        trace.schedule(schedule.toString());
    }

    /** A pull that has its memory. */
    public final class Started {
        private final Session session;
        private final PullSource source;
        private final Body target;
        private final Trace.Subject subject;
        private final Transfer<Started> transfer;
        private long firstChunkAt;

        private Started(Session session, PullSource source, Body target, Trace.Subject subject) {
            this.session = session;
            this.source = source;
            long chunk = Math.min(source.preferredChunk(), policies.isEmpty() ? Long.MAX_VALUE : POLICY_CHUNK);
            this.target = target;
            this.subject = subject;
            transfer = scheduler.add(this, session.carrier(), session, target.length(), chunk, source.depth());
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
        running++;
        trace.window(schedule, chunk.startedAt());
        return new Admitted(chunk, pull);
    }

    /** From any thread. */
    public synchronized long nanosUntilNext(Carrier lane) {
        return scheduler.nanosUntilNext(lane);
    }

    public void replace(Schedule replacement) {
        synchronized (this) {
            schedule = replacement;
            scheduler.replace(replacement);
        }
        trace.schedule(replacement.toString());
        demand.replace(replacement);
        changed();
    }

    /** From any thread. */
    public Task addPolicy(PullPolicy policy) {
        policies.add(policy);
        loop.call(this::applyPolicies);
        var removed = new AtomicBoolean();
        return () -> {
            if (!removed.getAndSet(true)) {
                policies.remove(policy);
                loop.execute(this::applyPolicies);
            }
        };
    }

    /** Has an action run whenever {@link #nanosUntilAllowed} may have fallen. Before the loop starts. */
    public void whenLoosened(Runnable action) {
        onLoosened = action;
    }

    /** Returns how long a hold or a policy keeps an event from starting, during which it should take no memory. */
    public synchronized long nanosUntilAllowed(Session session, String stream, long bytes) {
        return holds.isHeld(session) ? Long.MAX_VALUE : policies.nanosToWait(session.peer(), stream, bytes);
    }

    /** Returns whether a schedule, a policy or the peer's own holds limit when its events are pulled. */
    public synchronized boolean isRestricted(Session session) {
        return schedule.restricts() || !policies.isEmpty() || holds.hasEverHeld(session);
    }

    /** Takes a peer's hold, which is answered once its reads have ended; or with 0, its release. */
    public void hold(Session session, long serial) {
        synchronized (this) {
            if (serial == 0) {
                holds.release(session);
            } else {
                holds.hold(session, serial);
                answerHold(session);
            }
        }
        onLoosened.run();
        session.carrier().pullsChanged();
    }

    /** Tells a peer of the schedule. */
    public void tell(Session session) {
        demand.tell(session);
    }

    /** Counts an event from its announcement. */
    public void announced(Session session, long bytes) {
        demand.announced(session, bytes);
    }

    /** Counts an event out, once its pull has ended in any way. */
    public void ended(Session session, long bytes, boolean failed) {
        demand.ended(session, bytes);
        failures += failed ? 1 : 0;
        pulledEvents += failed ? 0 : 1;
        pulledBytes += failed ? 0 : bytes;
    }

    public void forget(Session session) {
        synchronized (this) {
            holds.forget(session);
            scheduler.forget(session);
        }
        // Its turn, or its share of the reads, may be what another transport was waiting for.
        sessions.get().stream().map(Session::carrier).distinct().forEach(Carrier::pullsChanged);
    }

    public synchronized View view() {
        long now = Trace.now();
        Optional<Duration> nextWindow = Optional.ofNullable(schedule.windowAtOrAfter(now))
                .map(window -> Duration.ofNanos(Math.max(0, window.opens() - now)));
        return new View(
                schedule.toString(),
                nextWindow,
                demand.shortfall(),
                demand.events(),
                demand.bytes(),
                running,
                holds.count(),
                pulledEvents,
                pulledBytes,
                failures);
    }

    private synchronized boolean hasWork() {
        return scheduler.hasWork();
    }

    private void applyPolicies() {
        synchronized (this) {
            scheduler.gate(
                    policies.isEmpty()
                            ? null
                            : pull -> policies.nanosToWait(
                                    pull.session.peer(), pull.subject.stream(), pull.target.length()));
        }
        changed();
    }

    private void changed() {
        onLoosened.run();
        sessions.get().forEach(demand::tell);
        sessions.get().stream().map(Session::carrier).distinct().forEach(Carrier::pullsChanged);
    }

    /** Needs the lock, and so leaves the writing to a job. */
    private void answerHold(Session session) {
        long serial = holds.takeAnswer(session);
        if (serial != 0) {
            loop.execute(() -> session.outlet().sendNumber(FrameType.HELD, 0, serial));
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
                running--;
                trace.chunk(pull.subject, chunk.offset(), chunk.length(), chunk.startedAt());
                answerHold(pull.session); // last, so that the chunk's recorded end precedes the hold
            }
        }
    }
}
