package io.tidegate.evpath.record;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.evpath.layout.Layout;
import io.tidegate.evpath.wire.Frames;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the records of one layout as one event type. It belongs to the thread that reads.
 *
 * @param <T> a record type, or {@link DynamicEvent}
 */
public final class RecordReader<T> {
    private final Layout layout;
    private final Class<T> type;
    private final Format format;
    private final @Nullable Converter<DynamicEvent, T> converter;

    /** Throws {@link FormatException} if no record of the layout could be read as the type. */
    public RecordReader(Layout layout, Class<T> type) {
        this.layout = layout;
        this.type = type;
        boolean dynamic = type == DynamicEvent.class;
        this.format = Formats.of(layout, dynamic ? null : type, false);
        this.converter = dynamic ? null : new Converter<>(DynamicEvent.class, format, type);
    }

    /** Reads a record from its format's ID on. Nothing in the result refers to the buffer. */
    public T read(ByteBuffer record) {
        int header = layout.recordHeader();
        ByteBuffer in = record.slice().order(layout.machine.order());
        long length = (long) in.limit() - header;
        if (length >= 0 && layout.variable) {
            length = layout.machine.old() ? in.getInt(Frames.ID_BYTES) : in.getLong(Frames.ID_BYTES);
        }
        if (length < 0 || length > in.limit() - header) {
            throw new FormatException("its record is cut short, at " + in.limit() + " bytes");
        }
        ByteBuffer body = in.slice(header, (int) length);
        var reader = new BodyReader(layout, body);
        DynamicEvent event = reader.read(format);
        if (converter != null) {
            return converter.convert(event);
        }
        return type.cast(reader.overflowed ? new BodyReader(layout, body).read(Formats.of(layout, null, true)) : event);
    }
}
