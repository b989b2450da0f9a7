package io.tidegate.internal.wire;

import io.tidegate.Connection;
import io.tidegate.attr.AttrList;
import io.tidegate.spi.SharedRuns;
import org.jspecify.annotations.Nullable;

/** An open connection, as its channels see it. Any thread may call it, but for {@link #transfers}. */
public interface PeerLink extends Connection {
    ConnectionWriter writer();

    /** For the loop. */
    Transfers transfers();

    /** As {@link io.tidegate.spi.Link#share}. For the loop. */
    default @Nullable SharedRuns share(Object publication, AttrList settings, boolean lossless) {
        return null;
    }

    /** Names the peer, for messages. */
    String who();

    /** Returns whether the peer is this very manager, with no transport between. */
    default boolean isSelf() {
        return false;
    }

    /** Returns whether the peer pulls under a schedule. */
    boolean isPeerScheduled();

    /** Returns whether events for the peer are waiting for its window. */
    boolean isPeerShut();

    /** Returns how often this end has been silent for so long that the peer may have given it up, counting up to now. */
    long longPauses(long now);

    /** Returns whether either end said goodbye, with nothing to complain of. */
    boolean endedInOrder();

    /** Ends the connection, after handling what has already arrived. */
    void lose(String reason);

    /** Ends the connection because of what the peer sent. */
    void violated(RuntimeException fault);
}
