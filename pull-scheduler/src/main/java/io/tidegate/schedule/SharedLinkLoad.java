package io.tidegate.schedule;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * The chunks in flight from all peers, taken to share one wire. Guarded by the scheduler's caller.
 *
 * <p>A chunk that is long overdue is written off: its peer has stalled, and its bytes are not using the wire. It still
 * counts against that peer.
 */
final class SharedLinkLoad<T> {
    private static final int FIRST_PROBES = 32;
    private static final long SLACK_NANOS = 2_000_000;
    private static final long UNMEASURED_SLACK_NANOS = 50_000_000;
    private static final long LONGEST_WAIT_NANOS = 5_000_000_000L;

    private record Flight<T>(Chunk<T> chunk, long overdueAt, long serial) {}

    final RateMeter meter = new RateMeter(FIRST_PROBES * WindowFit.SMALLEST_CHUNK);

    private final Map<Chunk<T>, Flight<T>> flights = new HashMap<>();
    private final NavigableSet<Flight<T>> byDeadline =
            new TreeSet<>(Comparator.<Flight<T>>comparingLong(Flight::overdueAt).thenComparingLong(Flight::serial));
    private long bytesInFlight;
    private long serials;

    long bytesInFlight() {
        return bytesInFlight;
    }

    /** Counts a chunk that its peer has already counted. */
    void add(Chunk<T> chunk, long now) {
        PeerQueue<T> peer = chunk.transfer().peer;
        bytesInFlight += chunk.load();
        peer.lane.bytesOnLink += chunk.load();
        long expected = Math.max(meter.nanosFor(bytesInFlight), peer.meter.nanosFor(peer.bytesInFlight));
        long slack = meter.isKnown() ? SLACK_NANOS : UNMEASURED_SLACK_NANOS;
        var flight = new Flight<>(chunk, now + 2 * Math.min(expected, LONGEST_WAIT_NANOS) + slack, serials++);
        flights.put(chunk, flight);
        byDeadline.add(flight);
    }

    void remove(Chunk<T> chunk) {
        Flight<T> flight = flights.remove(chunk);
        if (flight != null) {
            byDeadline.remove(flight);
            bytesInFlight -= chunk.load();
            chunk.transfer().peer.lane.bytesOnLink -= chunk.load();
        }
    }

    void writeOffOverdue(long now) {
        while (nanosUntilWriteOff(now) <= 0) {
            remove(byDeadline.first().chunk());
        }
    }

    long nanosUntilWriteOff(long now) {
        return byDeadline.isEmpty() ? Long.MAX_VALUE : byDeadline.first().overdueAt() - now;
    }
}
