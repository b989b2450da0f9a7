package io.tidegate.internal.subscribe;

import io.tidegate.internal.connection.Session;
import io.tidegate.internal.wire.Messages;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A subscription's trails that a later channel may carry on. It belongs to the loop. */
final class Trails {
    /** Publishers that dialled in, were lost and never came back are remembered only up to this number. */
    private static final int LIMIT = 4096;

    private final Subscriber<?> subscriber;
    private final Map<Origin, Trail> latest = new LinkedHashMap<>();

    /** A dialled contact's stream, whoever publishes it there; or else one publisher that dials in. */
    private record Origin(@Nullable Request dialled, String stream, long publisher) {}

    Trails(Subscriber<?> subscriber) {
        this.subscriber = subscriber;
    }

    Trail begin(Request request, Session session, Messages.Open open) {
        Origin origin = origin(request, open.stream(), open.publisher());
        Trail before = latest.remove(origin);
        InChannel former = before == null ? null : before.channel;
        if (before != null && before.complete && before.publisher != open.publisher()) {
            before = null;
        } else if (former != null && former.session != session) {
            former.session.lose("it came back on a new connection");
        }
        var trail = new Trail(open, before, subscriber.wishes.group().isEmpty(), request.isSingle());
        if (before == null && request.hasRedialled()) {
            trail.missBeginning();
        }
        latest.put(origin, trail);
        if (latest.size() > LIMIT + subscriber.channels.size()) {
            latest.values().stream()
                    .filter(old -> old.channel == null)
                    .findFirst()
                    .ifPresent(latest.values()::remove);
        }
        return trail;
    }

    /** The channel is retired. Whatever waited for it may run. */
    void end(InChannel channel) {
        Trail trail = channel.cursor.trail;
        trail.channel = null;
        if (trail.successor != null && trail.successor.channel != null) {
            subscriber.ready(trail.successor.channel.cursor);
        }
        // After a redial a stream may come again that has already ended here, and must not be counted twice.
        if (trail.complete && !channel.request.isDialled() && !channel.resends) {
            latest.remove(origin(channel.request, channel.stream, trail.publisher), trail);
        }
    }

    private static Origin origin(Request request, String stream, long publisher) {
        return request.isDialled() ? new Origin(request, stream, 0) : new Origin(null, stream, publisher);
    }
}
