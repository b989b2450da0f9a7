package io.tidegate.internal.channel.send;

import io.tidegate.internal.filter.Filter;
import io.tidegate.internal.log.LogPosition;
import io.tidegate.internal.wire.Messages;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The last events of a stream, which stay in its log. */
final class RecentEvents implements KeptEvents {
    private final PublishedStream stream;
    private final long count;
    /** The first event that a newcomer gets, or one before it. */
    private final LogPosition<LargeEvent> first;

    private boolean closed;

    RecentEvents(PublishedStream stream, long count) {
        this.stream = stream;
        this.count = count;
        first = stream.log.start();
    }

    @Override
    public SendCursor newCursor(DeliveryTerms terms, @Nullable Filter where, Messages.@Nullable Resume resume) {
        long asked = KeptEvents.askedAfter(stream, terms.options().start(), resume);
        first.skipTo(stream.log.endIndex() - count);
        LogPosition<LargeEvent> start = first.copy();
        start.skipTo(asked);
        SendCursor cursor = SendCursor.inMemory(stream, terms, where, List.of(), start.copy(), start.index());
        cursor.missedAtStart = asked >= 0 ? start.index() - asked : stream.isOwedFromStart ? start.index() : 0;
        return cursor;
    }

    @Override
    public long floor() {
        long from = from();
        first.approach(from);
        return closed ? Long.MAX_VALUE : from;
    }

    @Override
    public boolean retains(LargeEvent event) {
        return event.sequence > from();
    }

    @Override
    public void giveUp(LargeEvent event) {
        first.skipTo(event.sequence);
    }

    @Override
    public void close() {
        first.skipTo(stream.log.endIndex());
        closed = true;
    }

    private long from() {
        return Math.max(first.index(), stream.log.endIndex() - count);
    }
}
