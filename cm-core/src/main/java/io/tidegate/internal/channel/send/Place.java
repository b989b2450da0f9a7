package io.tidegate.internal.channel.send;

import io.tidegate.Peer;
import io.tidegate.TidegateException;
import io.tidegate.internal.channel.SubscribeOptions;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.loop.Timer;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A subscriber's or a group's standing at a publication, which may outlast its channels. The cursor lock guards it, and
 * only the loop sets its timer.
 */
final class Place {
    /**
     * How it lost its last subscriber, and until when another is awaited.
     *
     * @param closed whether that one closed in good order, and so will not come back itself
     */
    record Vacancy(TidegateException why, Peer peer, Deadline deadline, boolean closed) {}

    final SendCursor cursor;
    final Timer expiry;

    /** The contacts at which its subscribers were found, if the publication dialled them. */
    final Set<DialledSubscriber> dialled = new LinkedHashSet<>();

    /** What its own subscriber finds it by. */
    Object key;

    /** Its index among the publication's places, or -1 once it has been given up. */
    int index;

    /** Its rank in the order of joining. */
    long serial;

    /** For statistics, and for messages. */
    String name = "";

    String who = "";

    /** Set from the loss of its last channel until another has been accepted. */
    @Nullable
    Vacancy vacancy;

    /** The departure of the last subscriber that may still want it, though another has it for now. */
    @Nullable
    Vacancy claim;

    boolean everAccepted;
    /** Whether its last subscriber was in the same manager. */
    boolean isOwn;

    Place(Object key, SendCursor cursor, LoopScheduler loop, Consumer<Place> onExpiry) {
        this.key = key;
        this.cursor = cursor;
        this.expiry = loop.timer(() -> onExpiry.accept(this));
    }

    void describe(SubscribeOptions options, Peer process, String peer) {
        String peerName = process.name();
        String own = options.name();
        name = options.isGroup() ? "group " + options.group() : own.isEmpty() ? peerName : own;
        who = options.isGroup() ? name : "subscriber " + (own.isEmpty() ? peer : own + " at " + peer);
    }

    /** Returns whether its position is kept with a log, and so outlasts this object. */
    boolean isStored() {
        return cursor.own instanceof ReplayLog replay && replay.hasStoredPlace();
    }

    /** Returns whether its subscriber can get from a later publication all that it does not get from this one. */
    boolean isResumable() {
        return isStored() || (cursor.own instanceof ReplayLog replay && !replay.stream.ended);
    }

    boolean isLossless() {
        return cursor.terms.isLossless();
    }
}
