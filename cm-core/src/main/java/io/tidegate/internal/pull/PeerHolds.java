package io.tidegate.internal.pull;

import io.tidegate.internal.connection.Session;
import io.tidegate.schedule.PullScheduler;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The peers that have asked for no pulls. The lock of {@link Pulls} guards it. */
final class PeerHolds {
    private final PullScheduler<?> scheduler;
    private final Trace trace;
    private final Map<Session, Long> since = new HashMap<>();
    private final Map<Session, Long> unanswered = new HashMap<>();
    private final Set<Session> everHeld = new HashSet<>();

    PeerHolds(PullScheduler<?> scheduler, Trace trace) {
        this.scheduler = scheduler;
        this.trace = trace;
    }

    int count() {
        return since.size();
    }

    boolean isHeld(Session session) {
        return since.containsKey(session);
    }

    boolean hasEverHeld(Session session) {
        return everHeld.contains(session);
    }

    void hold(Session session, long serial) {
        everHeld.add(session);
        scheduler.hold(session, true);
        since.putIfAbsent(session, Trace.now());
        unanswered.put(session, serial);
    }

    void release(Session session) {
        Long start = since.remove(session);
        unanswered.remove(session);
        if (start != null) {
            scheduler.hold(session, false);
            trace.hold(session.peer().name(), start);
        }
    }

    void forget(Session session) {
        release(session);
        everHeld.remove(session);
    }

    /** Returns the hold that can now be answered, as the peer has no read in flight; or 0. */
    long takeAnswer(Session session) {
        Long serial = unanswered.isEmpty() || scheduler.inFlight(session) > 0 ? null : unanswered.remove(session);
        return serial == null ? 0 : serial;
    }
}
