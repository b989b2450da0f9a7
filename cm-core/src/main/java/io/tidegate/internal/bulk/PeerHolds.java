package io.tidegate.internal.bulk;

import io.tidegate.schedule.PullScheduler;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The peers that have asked for no pulls. The lock of {@link PullCoordinator} guards it. */
final class PeerHolds {
    private final PullScheduler<?> scheduler;
    private final PullTrace trace;
    private final Map<ConnectionTransfers, Long> since = new HashMap<>();
    private final Map<ConnectionTransfers, Long> unanswered = new HashMap<>();
    private final Set<ConnectionTransfers> everHeld = new HashSet<>();

    PeerHolds(PullScheduler<?> scheduler, PullTrace trace) {
        this.scheduler = scheduler;
        this.trace = trace;
    }

    int count() {
        return since.size();
    }

    boolean isHeld(ConnectionTransfers connection) {
        return since.containsKey(connection);
    }

    boolean hasEverHeld(ConnectionTransfers connection) {
        return everHeld.contains(connection);
    }

    void hold(ConnectionTransfers connection, long serial) {
        everHeld.add(connection);
        scheduler.hold(connection, true);
        since.putIfAbsent(connection, PullTrace.now());
        unanswered.put(connection, serial);
    }

    void release(ConnectionTransfers connection) {
        Long start = since.remove(connection);
        unanswered.remove(connection);
        if (start != null) {
            scheduler.hold(connection, false);
            trace.hold(connection.host.peer().name(), start);
        }
    }

    void forget(ConnectionTransfers connection) {
        release(connection);
        everHeld.remove(connection);
    }

    /** Returns the hold that can now be answered, as the peer has no read in flight; or 0. */
    long takeAnswer(ConnectionTransfers connection) {
        Long serial = unanswered.isEmpty() || scheduler.inFlight(connection) > 0 ? null : unanswered.remove(connection);
        return serial == null ? 0 : serial;
    }
}
