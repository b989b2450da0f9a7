package io.tidegate.schedule;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One transport's peers, and whose turn it is. Guarded by the scheduler's caller.
 *
 * <p>The {@link Ranking} says which peer goes next. Only peers that want a chunk are queued, so a stalled
 * one is in nobody's way, and a turn costs O(log peers).
 */
final class LaneQueue<T> {
    /** This lane's part of {@link SharedLinkLoad#bytesInFlight}. */
    long bytesOnLink;

    /** Whether the link had no room when this lane last asked. */
    boolean crowdedOut;

    private final Map<Object, PeerQueue<T>> peers = new HashMap<>();
    private final NavigableSet<PeerQueue<T>> queue = new TreeSet<>(Ranking.FIRST);
    private final Ranking ranking;

    /** Transfers that the gate has turned away for now. */
    private final PriorityQueue<Transfer<T>> aside =
            new PriorityQueue<>(Comparator.comparingLong(transfer -> transfer.askAt));

    /** Peers whose own rate allows them no more in this window, until one of their chunks finishes. */
    private final Set<PeerQueue<T>> resting = new LinkedHashSet<>();

    int chunksInFlight;

    private @Nullable Span window;
    private boolean admittedInWindow;

    LaneQueue(Ranking ranking) {
        this.ranking = ranking;
    }

    @Nullable
    PeerQueue<T> find(Object key) {
        return peers.get(key);
    }

    PeerQueue<T> peer(Object key) {
        return peers.computeIfAbsent(key, unused -> new PeerQueue<>(this, ranking.nextTicket()));
    }

    void forget(Object key) {
        PeerQueue<T> peer = peers.remove(key);
        if (peer != null) {
            peer.waiting.forEach(transfer -> transfer.abandoned = true);
            peer.waiting.clear();
            aside.removeIf(transfer -> transfer.peer == peer);
            update(peer);
        }
    }

    boolean hasPeers() {
        return !peers.isEmpty();
    }

    boolean hasWork() {
        return !queue.isEmpty() || !resting.isEmpty() || !aside.isEmpty();
    }

    int queued() {
        return queue.size();
    }

    @Nullable
    PeerQueue<T> first() {
        return queue.isEmpty() ? null : queue.first();
    }

    /** Puts a peer in its place in the queue or takes it out, after its transfers or its chunks have changed. */
    void update(PeerQueue<T> peer) {
        resting.remove(peer);
        if (!peer.wantsChunk()) {
            dequeue(peer);
        } else if (!peer.queued || ranking.order == Order.OLDEST) {
            queue.remove(peer);
            ranking.rank(peer);
            peer.queued = queue.add(peer);
        }
    }

    /** Queues every peer anew, after the order has changed. */
    void reorder() {
        List<PeerQueue<T>> queued = List.copyOf(queue);
        queued.forEach(this::dequeue);
        queued.forEach(this::update);
    }

    void setAside(Transfer<T> transfer, long until) {
        transfer.peer.waiting.remove(transfer);
        update(transfer.peer);
        transfer.askAt = until;
        transfer.isAside = true;
        aside.add(transfer);
    }

    /** Takes back the transfers whose time has come, and returns how long it is until the next one's. */
    long takeBack(long now) {
        for (Transfer<T> transfer = aside.peek(); transfer != null; transfer = aside.peek()) {
            if (transfer.askAt > now) {
                return transfer.askAt - now;
            }
            aside.remove().isAside = false;
            if (!transfer.abandoned) {
                transfer.peer.waiting.add(transfer);
                update(transfer.peer);
            }
        }
        return Long.MAX_VALUE;
    }

    void charge(PeerQueue<T> peer, long bytes) {
        dequeue(peer);
        ranking.charge(peer, bytes);
        admittedInWindow = true;
        update(peer);
    }

    void rest(PeerQueue<T> peer) {
        dequeue(peer);
        resting.add(peer);
    }

    /** Puts back in the queue, and returns, the longest-resting peer that has nothing in flight. */
    @Nullable
    PeerQueue<T> recall() {
        for (PeerQueue<T> peer : resting) {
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

    private void dequeue(PeerQueue<T> peer) {
        if (peer.queued) {
            queue.remove(peer);
            peer.queued = false;
        }
        if (queue.isEmpty()) {
            crowdedOut = false;
        }
    }
}
