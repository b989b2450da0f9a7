package io.tidegate.internal.channel.send;

import io.tidegate.TidegateException;
import io.tidegate.internal.channel.SubscribeOptions;
import io.tidegate.internal.filter.Filter;
import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.log.LogPosition;
import io.tidegate.internal.wire.Messages;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The last events of each key of a stream that has no log. */
final class KeyedEvents implements KeptEvents {
    private final PublishedStream stream;
    private final EventKeys keys;
    private final LastValues values;
    /** The first event that the table has yet to take. */
    private final LogPosition<LargeEvent> unseen;

    private boolean warned;
    private boolean closed;

    KeyedEvents(PublishedStream stream, EventKeys keys, long perKey) {
        this.stream = stream;
        this.keys = keys;
        values = new LastValues(perKey);
        unseen = stream.log.start();
    }

    @Override
    public SendCursor newCursor(DeliveryTerms terms, @Nullable Filter where, Messages.@Nullable Resume resume) {
        SubscribeOptions options = terms.options();
        long asked = KeptEvents.askedAfter(stream, options.start(), resume);
        follow();
        asked = asked < 0 && options.awaited() ? 0 : asked;
        List<LastValues.Value> retained = values.after(asked);
        long after = retained.isEmpty() ? unseen.index() : retained.get(0).sequence() - 1;
        SendCursor cursor = SendCursor.inMemory(stream, terms, where, retained, unseen.copy(), after);
        cursor.missedAtStart = asked >= 0 ? unseen.index() - asked - retained.size() : values.evicted();
        return cursor;
    }

    @Override
    public void follow() {
        long evicted = values.evicted();
        while (!closed && unseen.hasNext()) {
            ByteBuffer page = unseen.page();
            values.add(keys.of(page, unseen.at(), unseen.body()), page, unseen.at(), unseen.body());
            unseen.advance(1, EventRecord.room(page.getLong(unseen.at())));
        }
        if (values.evicted() > evicted && !warned) {
            warned = true;
            stream.failures.log(tooManyKeys(stream));
        }
    }

    static TidegateException tooManyKeys(PublishedStream stream) {
        return new TidegateException(
                "the last values of stream " + stream.name
                        + " take a quarter of the heap, so those of its quietest keys give way; raise -Xmx, or choose a key with fewer values");
    }

    @Override
    public long floor() {
        return closed ? Long.MAX_VALUE : unseen.index();
    }

    @Override
    public long spareUpTo() {
        return unseen.index();
    }

    @Override
    public Set<LargeEvent> bodies() {
        return values.bodies();
    }

    @Override
    public boolean retains(LargeEvent event) {
        return values.bodies().contains(event);
    }

    @Override
    public void giveUp(LargeEvent event) {
        values.giveUp(event);
    }

    @Override
    public void close() {
        closed = true;
        values.clear();
    }
}
