package io.tidegate.internal.client;

import io.tidegate.DeadlineException;
import io.tidegate.Peer;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Signal;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.task.HandlerThread;
import io.tidegate.internal.wire.PeerLink;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One call's wait for room. It is never silent: a long one is logged, with whom it waits for. And a handler that waits
 * for the very peer whose event it is handling may be half of a deadlock, so unless the program has chosen a timeout,
 * that wait ends after {@code peer-timeout}. It belongs to the waiting thread.
 */
final class RoomWait {
    private static final Logger LOG = LoggerFactory.getLogger(Publication.class);
    private static final Duration FIRST_WARNING = Duration.ofSeconds(10);

    /**
     * How long a call may wait.
     *
     * @param inCycle the limit for a handler that waits for its own publisher, or null for no other than the timeout
     * @param setting what the timeout is called, for messages
     */
    record Limit(Duration timeout, @Nullable Duration inCycle, String setting) {
        static final Limit NONE = given(Duration.ZERO);

        static Limit given(Duration timeout) {
            return new Limit(timeout, null, "");
        }

        static Limit of(AttrList settings) {
            Duration inCycle = settings.has(Keys.SUBMIT_TIMEOUT) ? null : Keys.peerTimeout(settings);
            return new Limit(settings.get(Keys.SUBMIT_TIMEOUT), inCycle, " (submit-timeout)");
        }
    }

    private final Loop loop;
    private final String call;
    private final Limit patience;
    private final Deadline deadline;
    private @Nullable Deadline cycle;
    private Duration warnAfter = FIRST_WARNING;
    private Deadline warning = Deadline.after(warnAfter);

    RoomWait(Loop loop, String call, Limit patience) {
        this.loop = loop;
        this.call = call;
        this.patience = patience;
        this.deadline = Deadline.after(patience.timeout);
    }

    /**
     * Waits for a change, or throws {@link DeadlineException}.
     *
     * @param blockers the connections that hold the room
     * @param shut whether they are waiting for a window; that stops the time, unless the caller gave its own timeout
     */
    void await(Signal signal, long seen, List<PeerLink> blockers, boolean shut, Supplier<String> problem) {
        boolean forWindow = shut && !patience.setting.isEmpty();
        if (deadline.remaining() == 0) {
            throw new DeadlineException(problem.get() + " within " + deadline + patience.setting);
        }
        loop.checkMayWait(call);
        if (patience.inCycle != null && cycle == null && waitsForOwnPublisher(blockers)) {
            cycle = Deadline.after(patience.inCycle);
        }
        if (cycle != null && cycle.remaining() == 0) {
            throw new DeadlineException(
                    problem.get() + " within " + cycle + " (peer-timeout), while this handler held an"
                            + " event of that same peer, which may be waiting for it in turn; raise the memory settings, or set"
                            + " submit-timeout to wait longer");
        }
        if (warning.remaining() == 0) {
            LOG.warn("{} is still waiting: {} in {}", call, problem.get(), warning);
            warnAfter = warnAfter.multipliedBy(2);
            warning = Deadline.after(warnAfter);
        }
        long nanos = Math.min(
                deadline.remaining(),
                Math.min(warning.remaining(), cycle == null ? Long.MAX_VALUE : cycle.remaining()));
        long waited = loop.await(signal, seen, forWindow ? Long.MAX_VALUE : nanos);
        if (forWindow) {
            Stream.of(deadline, warning, cycle).filter(Objects::nonNull).forEach(limit -> limit.excuse(waited));
        }
    }

    private static boolean waitsForOwnPublisher(List<PeerLink> blockers) {
        Peer publisher = Thread.currentThread() instanceof HandlerThread handler ? handler.publisherInHand() : null;
        return publisher != null
                && blockers.stream().anyMatch(peer -> peer.peer().id().equals(publisher.id()));
    }
}
