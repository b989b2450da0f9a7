package io.tidegate.internal.publish;

import io.tidegate.DynamicEvent;
import io.tidegate.internal.codec.Codecs;
import io.tidegate.internal.codec.Decoder;
import io.tidegate.internal.wire.EventFrame;
import io.tidegate.internal.wire.WireFormat;
import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A publication's latest events, kept for subscribers that join late. The publication's lock guards it. */
final class Retained {
    private final long limit;
    private final EventQueue events;
    private final WireFormat.Own formats;

    Retained(long limit, Outflow.Shared shared) {
        this.limit = limit;
        this.events = new EventQueue(shared.pages());
        this.formats = shared.formats();
    }

    boolean isWanted() {
        return limit > 0;
    }

    void add(ByteBuffer frame) {
        if (isWanted()) {
            events.add(frame, 0);
            trim();
        }
    }

    void add(Parcel parcel) {
        if (isWanted()) {
            events.add(parcel);
            trim();
        }
    }

    /** Returns the sequence before the first that a new subscriber gets, given the last that was submitted. */
    long before(long sequence) {
        return sequence - events.count();
    }

    /** Offers them to a new feed. Only their bytes are left, so a filter sees them as dynamic events. */
    void replay(Feed feed, String where) {
        if (events.isEmpty()) {
            return;
        }
        SubscriberFilter filter = where.isEmpty() ? null : new SubscriberFilter(where, DynamicEvent.class);
        Map<Integer, Decoder<DynamicEvent>> decoders = new HashMap<>();
        IntFunction<Decoder<DynamicEvent>> decoder = id ->
                decoders.computeIfAbsent(id, unused -> Codecs.decoder(formats.get(id).format, DynamicEvent.class));
        for (long left = events.count(); left > 0; left--) {
            Parcel parcel = events.peek();
            ByteBuffer frame = parcel != null ? parcel.announcement(0, 0) : events.buffer();
            int at = parcel != null ? 0 : events.position();
            if (filter != null
                    && !filter.accepts(decode(parcel, frame, at, decoder), EventFrame.attributes(frame, at))) {
                feed.pass(filter);
            } else if (parcel != null) {
                feed.take(parcel);
            } else {
                feed.take(frame, at, EventFrame.sequence(frame, at));
            }
            events.moveFirstTo(events);
        }
    }

    void clear() {
        events.clear();
    }

    private static DynamicEvent decode(
            @Nullable Parcel parcel, ByteBuffer frame, int at, IntFunction<Decoder<DynamicEvent>> decoders) {
        Decoder<DynamicEvent> decoder = decoders.apply(EventFrame.format(frame, at));
        if (parcel != null) {
            return parcel.decode(decoder);
        }
        int record = at + EventFrame.FIXED + EventFrame.attributeBytes(frame, at);
        return decoder.decode(frame, record, at + Frames.length(frame.getLong(at)), List.of());
    }

    private void trim() {
        if (events.count() > limit) {
            events.remove();
        }
    }
}
