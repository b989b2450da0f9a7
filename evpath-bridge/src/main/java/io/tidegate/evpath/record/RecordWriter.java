package io.tidegate.evpath.record;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.attr.AttrList;
import io.tidegate.evpath.layout.Description;
import io.tidegate.evpath.layout.Layout;
import io.tidegate.evpath.wire.Attributes;
import io.tidegate.evpath.wire.Frames;
import io.tidegate.internal.format.Codecs;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Writes events of one type as the records of one layout. For one thread at a time.
 *
 * @param <T> a record type, or {@link DynamicEvent}
 */
public final class RecordWriter<T> {
    private final Layout layout;
    private final byte[] description;
    private final byte[] id;
    private final @Nullable Converter<T, DynamicEvent> converter;

    public RecordWriter(Layout layout, Class<T> type) {
        Codecs.check(type);
        this.layout = layout;
        this.description = Description.write(layout);
        this.id = Frames.formatId(description);
        this.converter = type == DynamicEvent.class ? null : new Converter<>(type, Format.of(type), DynamicEvent.class);
    }

    /** Returns the frame that must come before the first event. */
    public ByteBuffer announcement() {
        return Frames.announcement(description);
    }

    /** Returns an event's frame, or throws {@link FormatException} with the field whose value does not suit it. */
    public ByteBuffer event(long stone, T event, AttrList attributes) {
        byte[] list = attributes.isEmpty() ? new byte[0] : Attributes.write(attributes);
        int at = Frames.recordOffset(list);
        int body = at + layout.recordHeader();
        ByteBuffer frame = new BodyWriter(layout, body, converter != null)
                .write(converter != null ? converter.convert(event) : (DynamicEvent) event)
                .put(at, id);
        if (layout.variable && layout.machine.old()) {
            frame.putInt(at + id.length, frame.limit() - body);
        } else if (layout.variable) {
            frame.putLong(at + id.length, frame.limit() - body);
        }
        return Frames.event(frame, stone, list);
    }
}
