package io.tidegate.internal.bulk;

import io.tidegate.PullPolicy;
import io.tidegate.Task;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.wire.IncomingBody;
import io.tidegate.schedule.Chunk;
import io.tidegate.schedule.PullScheduler;
import io.tidegate.schedule.Schedule;
import io.tidegate.schedule.Transfer;
import io.tidegate.spi.Body;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.PullChunk;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.Segment;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A manager's one scheduler, shared by its transports under this object's lock, with all that steers it: the schedule,
 * the program's policies and the peers' holds. A method belongs to the loop unless it says otherwise.
 */
public final class PullCoordinator {
    /** A policy is asked between chunks, so with one, no transport may take a whole event at once. */
    private static final long POLICY_CHUNK = 1 << 20;

    private final LoopScheduler loop;
    private final Set<ConnectionTransfers> connections = new LinkedHashSet<>();
    private final PullScheduler<Started> scheduler;
    private final PullTrace trace;
    private final Policies policies = new Policies();
    private final WindowUse use = new WindowUse(PullTrace.now());
    private final PeerHolds holds;
    private final WaitingPulls waiting;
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
            long failures,
            long windowNanos,
            long pullNanos) {}

    PullCoordinator(LoopScheduler loop, Schedule schedule, PullTrace trace) {
        this.loop = loop;
        this.schedule = schedule;
        this.trace = trace;
        this.scheduler = new PullScheduler<>(schedule, PullTrace::now, loop::now);
        this.holds = new PeerHolds(loop, this, scheduler, trace);
        this.waiting = new WaitingPulls(loop, schedule, this::hasPolicies, this::hasWork);
        trace.schedule(schedule.toString());
    }

    /** A pull that has its memory. The coordinator's lock guards it. */
    final class Started {
        private final IncomingPull pull;
        private final ConnectionTransfers connection;
        private final Body target;
        private final PullTrace.Subject subject;
        private final Transfer<Started> transfer;
        private long firstChunkAt;
        private boolean stopped;
        private @Nullable String chunkFailure;

        /** Whether the transport has been told to finish it. */
        private boolean finishing;
        /** Whether only its last byte is left, for the connection's own link. */
        private boolean confirming;

        private Started(IncomingPull pull, Body target, PullTrace.Subject subject) {
            this.pull = pull;
            this.connection = pull.connection;
            this.target = target;
            this.subject = subject;
            Stripes stripes = connection.stripes;
            long chunk = Math.min(
                    stripes.isStriped() ? Stripes.CHUNK : pull.source.preferredChunk(),
                    policies.isEmpty() ? Long.MAX_VALUE : POLICY_CHUNK);
            transfer = scheduler.add(
                    this,
                    connection.host.carrier(),
                    connection,
                    target.length(),
                    chunk,
                    stripes.isStriped() ? stripes.depth() : pull.source.depth());
        }

        /** Hands out no more of its chunks, and returns whether the transport has none, and will not finish it. */
        boolean stop() {
            boolean idle;
            synchronized (PullCoordinator.this) {
                stopped = true;
                scheduler.remove(transfer);
                idle = transfer.inFlight() == 0 && !finishing;
            }
            connection.host.carrier().pullsChanged();
            return idle;
        }

        void trace(@Nullable String failure) {
            synchronized (PullCoordinator.this) {
                trace.pull(subject, target.length(), firstChunkAt, failure);
            }
        }
    }

    /** Queues a pull. The caller then tells the connection's carrier. */
    synchronized Started start(IncomingPull pull, Body target, PullTrace.Subject subject) {
        return new Started(pull, target, subject);
    }

    /** From any thread. */
    public synchronized @Nullable PullChunk next(Carrier lane) {
        Chunk<Started> chunk = scheduler.next(lane);
        if (chunk == null) {
            return null;
        }
        Started pull = chunk.transfer().handle();
        if (pull.firstChunkAt == 0) {
            pull.firstChunkAt = chunk.startedAt();
        }
        if (running++ == 0) {
            use.began(chunk.startedAt());
        }
        trace.window(schedule, chunk.startedAt());
        return new Admitted(chunk, pull);
    }

    /** From any thread. */
    public synchronized long nanosUntilNext(Carrier lane) {
        return scheduler.nanosUntilNext(lane);
    }

    public void replace(Schedule replacement) {
        assert loop.inLoop();
        synchronized (this) {
            use.openNanos(schedule, PullTrace.now());
            schedule = replacement;
            scheduler.replace(replacement);
        }
        trace.schedule(replacement.toString());
        waiting.replace(replacement);
        changed();
    }

    /** From any thread. The policy counts for certain once the caller has run {@link #applyPolicies}. */
    public Task addPolicy(PullPolicy policy) {
        policies.add(policy);

        var removed = new AtomicBoolean();
        return () -> {
            if (!removed.getAndSet(true)) {
                policies.remove(policy);
                loop.execute(this::applyPolicies);
            }
        };
    }

    boolean hasPolicies() {
        return !policies.isEmpty();
    }

    /** Has an action run whenever {@link #nanosUntilAllowed} may have fallen. Before the loop starts. */
    void whenLoosened(Runnable action) {
        onLoosened = action;
    }

    /** Returns how long a hold or a policy keeps an event from starting, during which it should take no memory. */
    synchronized long nanosUntilAllowed(ConnectionTransfers connection, String stream, long bytes) {
        return holds.isHeld(connection) ? Long.MAX_VALUE : policies.nanosToWait(connection.host.peer(), stream, bytes);
    }

    /** Returns whether the peer's events wait for nothing but their window, so that there is time to prepare. From any thread. */
    synchronized boolean waitsForWindow(ConnectionTransfers connection) {
        return waiting.isShut() && !holds.isHeld(connection);
    }

    /** Returns whether a schedule, a policy or the peer's own holds limit when its events are pulled. */
    synchronized boolean isRestricted(ConnectionTransfers connection) {
        return schedule.restricts() || !policies.isEmpty() || holds.hasEverHeld(connection);
    }

    /** Takes a peer's hold, which is answered once its reads have ended; or with 0, its release. */
    void hold(ConnectionTransfers connection, long serial) {
        synchronized (this) {
            holds.take(connection, serial);
        }
        onLoosened.run();
        connection.host.carrier().pullsChanged();
    }

    void add(ConnectionTransfers connection) {
        connections.add(connection);
        waiting.tell(connection);
    }

    /** Counts an event from its announcement. */
    void announced(ConnectionTransfers connection, long bytes) {
        waiting.announced(connection, bytes);
    }

    /** Counts an event out, once its pull has ended in any way. */
    void ended(ConnectionTransfers connection, long bytes, IncomingBody.Outcome outcome) {
        waiting.ended(connection, bytes);
        if (outcome == IncomingBody.Outcome.ARRIVED) {
            pulledEvents++;
            pulledBytes += bytes;
        } else if (outcome != IncomingBody.Outcome.WITHDRAWN) {
            failures++;
        }
    }

    void forget(ConnectionTransfers connection) {
        connections.remove(connection);
        synchronized (this) {
            holds.forget(connection);
            scheduler.forget(connection);
        }
        // Its turn, or its share of the reads, may be what another transport was waiting for.
        wakeCarriers();
    }

    public synchronized View view() {
        long now = PullTrace.now();
        Optional<Duration> nextWindow = Optional.ofNullable(schedule.windowAtOrAfter(now))
                .map(window -> Duration.ofNanos(Math.max(0, window.opens() - now)));
        return new View(
                schedule.toString(),
                nextWindow,
                waiting.shortfall(),
                waiting.events(),
                waiting.bytes(),
                running,
                holds.count(),
                pulledEvents,
                pulledBytes,
                failures,
                use.openNanos(schedule, now),
                use.busyNanos(now, running > 0));
    }

    private synchronized boolean hasWork() {
        return scheduler.hasWork();
    }

    public void applyPolicies() {
        assert loop.inLoop();
        synchronized (this) {
            scheduler.gate(
                    policies.isEmpty()
                            ? null
                            : pull -> policies.nanosToWait(
                                    pull.connection.host.peer(), pull.subject.stream(), pull.target.length()));
        }
        changed();
    }

    private void changed() {
        onLoosened.run();
        connections.forEach(waiting::tell);
        wakeCarriers();
    }

    private void wakeCarriers() {
        connections.stream()
                .map(connection -> connection.host.carrier())
                .distinct()
                .forEach(Carrier::pullsChanged);
    }

    private final class Admitted implements PullChunk {
        private final Chunk<Started> chunk;
        private final Started pull;
        private final Stripes stripes;
        private final Stripes.Rail rail;

        Admitted(Chunk<Started> chunk, Started pull) {
            this.chunk = chunk;
            this.pull = pull;
            stripes = pull.connection.stripes;
            rail = pull.confirming || !stripes.isStriped() ? stripes.own : stripes.choose(pull.pull, chunk.length());
            rail.started(chunk.length(), loop.now());
        }

        @Override
        public PullSource source() {
            return pull.pull.onRails.getOrDefault(rail, pull.pull.source);
        }

        @Override
        public Segment target(long index, long most) {
            return pull.target.run(chunk.offset() + index, Math.min(most, chunk.length() - index));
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
        public boolean done(@Nullable String failure) {
            synchronized (PullCoordinator.this) {
                rail.ended(chunk.length(), loop.now());
                boolean own = rail.equals(stripes.own);
                long arrived = own ? endOnOwnLink(failure) : endOnRail(failure);
                if (--running == 0) {
                    use.ended(PullTrace.now());
                }
                if (arrived > 0) {
                    trace.chunk(pull.subject, chunk.offset(), arrived, chunk.startedAt());
                }
                trace.yielding(scheduler);
                holds.answer(pull.connection); // last, so that the chunk's recorded end precedes the hold
                pull.finishing = pull.transfer.inFlight() == 0 && (pull.stopped || pull.transfer.isDone());
                if (pull.finishing && !own) {
                    loop.execute(() -> finishPull(null));
                }
                return pull.finishing && own;
            }
        }

        private long endOnOwnLink(@Nullable String failure) {
            if (failure != null && !pull.stopped) {
                pull.stopped = true;
                pull.chunkFailure = failure;
                scheduler.remove(pull.transfer);
            }
            scheduler.finished(chunk);
            return chunk.length();
        }

        /**
         * Returns how much of the chunk counts as arrived. A rail never ends a pull: the last byte is read again on the connection's own
         * link, whose transport then proves that the offer still stood.
         */
        private long endOnRail(@Nullable String failure) {
            if (failure != null) {
                rail.isDown = true;
                rail.lose.accept(failure);
            }
            if (failure != null && source().mayLandLate()) {
                pull.pull.mayStillBeRead = true;
                pull.stopped = true;
                scheduler.remove(pull.transfer);
            }
            pull.confirming = failure == null && pull.transfer.isLastInFlight();
            long arrived = failure != null ? 0 : pull.confirming ? chunk.length() - 1 : chunk.length();
            scheduler.finished(chunk, arrived);
            pull.connection.host.carrier().pullsChanged();
            return arrived;
        }

        @Override
        public void finishPull(@Nullable String failure) {
            String first;
            synchronized (PullCoordinator.this) {
                if (!pull.finishing) {
                    throw new IllegalStateException("the transport finished a pull before its last chunk");
                }
                first = pull.chunkFailure;
            }
            pull.pull.finish(first != null ? first : failure);
        }
    }
}
