package io.tidegate.internal.channel.send;

import io.tidegate.SubscriberStatistics;
import io.tidegate.internal.statistics.Figures;

/** What has become of the events that one cursor has passed. The cursor lock guards it. */
final class CursorAccount {
    long delivered;
    long failed;
    long dropped;

    /** Returns the whole account, with what the cursor's positions and its own log add. */
    SubscriberStatistics of(SendCursor cursor, String name, PublishedStream stream) {
        DeliveryTerms terms = cursor.terms;
        OwnLog own = cursor.own;
        SubscriberFilter filter = own == null ? null : own.filter;
        long queued = cursor.queued();
        long lost = dropped + (own == null ? 0 : own.dropped());
        long rejected = filter == null ? 0 : filter.rejected();
        long unevaluated = filter == null ? 0 : filter.failed();
        boolean holdsMemory =
                stream.store == null && terms.isLossless() && cursor.keptBodyBytes() > 0 && stream.memory.isAwaited();
        return new Figures.SubscriberRow(
                name,
                delivered + rejected + unevaluated + lost + queued,
                delivered,
                Math.min(failed, delivered),
                rejected,
                unevaluated,
                lost,
                queued,
                cursor.backlogBytes(),
                terms.limit(),
                DeliveryTerms.word(terms.overflow()),
                terms.atLeastOnce() ? "at-least-once" : "at-most-once",
                cursor.channels.isEmpty(),
                (cursor.isFull() && !stream.isFinished()) || holdsMemory,
                cursor.isWaitingForWindow(),
                cursor.channels.stream()
                        .map(channel -> channel.peer.peer().id())
                        .distinct()
                        .toList());
    }
}
