package io.tidegate.schedule;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One transport's peers, and whose turn it is. Guarded by the scheduler's caller.
 *
 * <p>The peer that has been served the fewest bytes goes next. Only peers that want a chunk are queued, so a stalled
 * one is in nobody's way, and a turn costs O(log peers).
 */
final class Lane<T> {
    /** This lane's part of {@link Link#bytesInFlight}. */
    long bytesOnLink;

    /** Whether the link had no room when this lane last asked. */
    boolean crowdedOut;

    private final Map<Object, Peer<T>> peers = new HashMap<>();
    private final NavigableSet<Peer<T>> queue = new TreeSet<>(
            Comparator.<Peer<T>>comparingDouble(peer -> peer.served).thenComparingLong(peer -> peer.ticket));

    /** Peers whose own rate allows them no more in this window, until one of their chunks finishes. */
    private final Set<Peer<T>> resting = new LinkedHashSet<>();

    private @Nullable Span window;
    private boolean admittedInWindow;
    private double lastServed;
    private long tickets;

    Peer<T> peer(Object key) {
        return peers.computeIfAbsent(key, unused -> new Peer<>(this, tickets++));
    }

    void forget(Object key) {
        Peer<T> peer = peers.remove(key);
        if (peer != null) {
            peer.waiting.forEach(transfer -> transfer.abandoned = true);
            peer.waiting.clear();
            update(peer);
        }
    }

    boolean hasPeers() {
        return !peers.isEmpty();
    }

    boolean hasWork() {
        return !queue.isEmpty() || !resting.isEmpty();
    }

    int queued() {
        return queue.size();
    }

    @Nullable
    Peer<T> first() {
        return queue.isEmpty() ? null : queue.first();
    }

    /** Puts a peer in the queue or takes it out, after its transfers or its chunks in flight have changed. */
    void update(Peer<T> peer) {
        resting.remove(peer);
        if (!peer.wantsChunk()) {
            dequeue(peer);
        } else if (!peer.queued) {
            // Time away earns no credit, or a newcomer would shut the others out until it had caught up.
            peer.served = Math.max(peer.served, lastServed);
            peer.queued = queue.add(peer);
        }
    }

    void charge(Peer<T> peer, long bytes) {
        dequeue(peer);
        lastServed = peer.served;
        peer.served += (double) bytes;
        peer.ticket = tickets++;
        admittedInWindow = true;
        update(peer);
    }

    void rest(Peer<T> peer) {
        dequeue(peer);
        resting.add(peer);
    }

    /** Puts back in the queue, and returns, the longest-resting peer that has nothing in flight. */
    @Nullable
    Peer<T> recall() {
        for (Peer<T> peer : resting) {
            if (peer.chunksInFlight == 0) {
                update(peer);
                return peer;
            }
        }
        return null;
    }

    /** Notes which window is open, or null for no windows at all. A change gives every peer a fresh chance. */
    void enter(@Nullable Span current) {
        if (!Objects.equals(current, window)) {
            window = current;
            admittedInWindow = false;
            List.copyOf(resting).forEach(this::update);
        }
    }

    boolean admittedInWindow() {
        return admittedInWindow;
    }

    private void dequeue(Peer<T> peer) {
        if (peer.queued) {
            queue.remove(peer);
            peer.queued = false;
        }
        if (queue.isEmpty()) {
            crowdedOut = false;
        }
    }
}
