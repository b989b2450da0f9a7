package io.tidegate.internal.bulk;

import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.ProtocolException;
import io.tidegate.spi.Link;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The links over which one connection's bodies move: its own, and its rails. Each body is exported on all of them, and each chunk takes
 * the one on which it should arrive first. It belongs to the loop; the lock of {@link PullCoordinator} guards each rail's load.
 */
public final class Stripes {
    /** Small enough to share a body out, and to be soon given to another rail. */
    static final long CHUNK = 512 << 10;

    private static final int CHUNKS_PER_LINK = 4;
    /** No transport need take more at once. */
    private static final int MOST_CHUNKS = 16;

    private static final long SHORTEST_STALL_NANOS = 2_000_000_000L;
    /** A rail that has been left idle for its slowness is tried again after this. */
    private static final long RETRY_NANOS = 1_000_000_000;

    /** The connection's own link, which also carries its frames. */
    final Rail own;

    private final ConnectionTransfers connection;
    private final OpenOffers offers;
    private final Map<Long, Rail> rails = new ConcurrentHashMap<>();
    /** The rails that the peer has, and this end has yet to. */
    private final Set<Long> onlyAtPeer = new LinkedHashSet<>();

    /** The locators of the offer that comes next. They go first, so that its first chunks may take any rail. */
    private final Map<Rail, ByteBuffer> early = new HashMap<>();

    private volatile int expected = 1;

    /** One link, and how it has done. */
    public static final class Rail {
        public final long number;

        final Link link;
        final Consumer<String> lose;
        boolean isAtPeer;
        volatile boolean isDown;

        private long bytesInFlight;
        private long movedAt;
        private double bytes;
        private double nanos;

        private Rail(long number, Link link, Consumer<String> lose, long now) {
            this.number = number;
            this.link = link;
            this.lose = lose;
            movedAt = now;
        }

        void started(long length, long now) {
            movedAt = bytesInFlight == 0 ? now : movedAt;
            bytesInFlight += length;
        }

        void ended(long length, long now) {
            double kept = 1 - 0.25 * Math.min(length, CHUNK) / CHUNK;
            bytesInFlight -= length;
            bytes = kept * bytes + length;
            nanos = kept * nanos + Math.max(1, now - movedAt);
            movedAt = now;
        }

        /** Returns how long a further chunk should take to come; as if the rail had another's speed, until it has shown its own. */
        private double nanosFor(long length, Rail other) {
            Rail known = bytes > 0 ? this : other;
            return (bytesInFlight + length) * (known.bytes > 0 ? known.nanos / known.bytes : 1);
        }
    }

    Stripes(ConnectionTransfers connection, OpenOffers offers, Link link) {
        this.connection = connection;
        this.offers = offers;
        own = new Rail(0, link, unused -> {}, now());
    }

    /** Says how many links there should be, so that pulls are cut for them before they are up. */
    public void expect(int links) {
        expected = links;
    }

    /** From any thread. */
    public int links() {
        return 1 + rails.size();
    }

    /** Adds a rail, which {@code lose} ends from any thread. {@link #remove} follows before its link closes. */
    public Rail add(long number, Link link, Consumer<String> lose) {
        var rail = new Rail(number, link, lose, now());
        Rail former = rails.put(number, rail);
        if (former != null) {
            former.lose.accept("another has come in its place");
        }
        connection.send(FrameType.RAIL_UP, number);
        if (onlyAtPeer.remove(number)) {
            upAtPeer(number);
        }
        return rail;
    }

    public void remove(Rail rail) {
        rail.isDown = true;
        early.remove(rail);
        rails.remove(rail.number, rail);
        offers.abandonOn(rail);
    }

    /** Returns whether a rail keeps its chunks for far too long, though the connection's own link goes on. */
    public boolean hasStalled(Rail rail) {
        synchronized (connection.shared.pulls()) {
            double patience = rail.bytes > 0 ? 8 * CHUNK * rail.nanos / rail.bytes : 2.0 * SHORTEST_STALL_NANOS;
            return rail.bytesInFlight > 0
                    && (own.bytesInFlight == 0 ? now() : own.movedAt) - rail.movedAt
                            > Math.max(SHORTEST_STALL_NANOS, patience);
        }
    }

    /** From any thread. */
    boolean isStriped() {
        return expected > 1;
    }

    int depth() {
        return Math.min(MOST_CHUNKS, CHUNKS_PER_LINK * expected);
    }

    void upAtPeer(long number) {
        Rail rail = rails.get(number);
        if (rail == null) {
            onlyAtPeer.add(number);
            onlyAtPeer.removeIf(oldest -> onlyAtPeer.size() > MOST_CHUNKS);
        } else if (!rail.isAtPeer) {
            rail.isAtPeer = true;
            offers.exportOn(rail);
        }
    }

    /** Returns the rails on which a new offer is exported. */
    List<Rail> atBothEnds() {
        return rails.isEmpty()
                ? List.of()
                : rails.values().stream().filter(rail -> rail.isAtPeer).toList();
    }

    /** Takes a LOCATOR. Its pull or its rail may have ended meanwhile. */
    void located(@Nullable IncomingPull pull, boolean isNext, long number, ByteBuffer locator) {
        Rail rail = rails.get(number);
        if (rail != null && isNext) {
            early.put(
                    rail,
                    ByteBuffer.allocate(locator.remaining())
                            .order(locator.order())
                            .put(locator)
                            .flip());
        } else if (rail != null && pull != null && !pull.mayStillBeRead) {
            locate(pull, rail, locator);
        }
    }

    void offered(IncomingPull pull) {
        if (!early.isEmpty()) {
            early.forEach((rail, locator) -> locate(pull, rail, locator));
            early.clear();
        }
    }

    private static void locate(IncomingPull pull, Rail rail, ByteBuffer locator) {
        try {
            if (!rail.isDown) {
                pull.onRails.put(rail, rail.link.source(pull.id, pull.length(), locator));
            }
        } catch (IOException e) {
            throw new ProtocolException(String.valueOf(e.getMessage()));
        }
    }

    /** Under the coordinator's lock. */
    Rail choose(IncomingPull pull, long length) {
        Rail best = own;
        for (Rail rail : pull.onRails.keySet()) {
            if (rail.isDown) {
                continue;
            } else if (rail.bytesInFlight == 0 && now() - rail.movedAt > RETRY_NANOS) {
                return rail;
            }
            best = rail.nanosFor(length, best) < best.nanosFor(length, rail) ? rail : best;
        }
        return best;
    }

    long now() {
        return connection.shared.loop().now();
    }
}
