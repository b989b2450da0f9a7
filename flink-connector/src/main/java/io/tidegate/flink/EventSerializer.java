package io.tidegate.flink;

import io.tidegate.DynamicEvent;
import io.tidegate.EventCodec;
import io.tidegate.Format;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * Writes an event as a length and its bytes, or -1 for null. A dynamic event's format follows likewise, as Flink reads each
 * value on its own. So does that of a record whose class has changed since the state was declared, after a mark of -2. This is a stored format. One thread at a time owns an instance.
 */
final class EventSerializer<T> extends TypeSerializer<T> {
    private static final long serialVersionUID = 1L;
    private static final int NULL = -1;
    private static final int CHANGED = -2;

    private final Class<T> type;
    /** The format of what it reads, which is an older one for restored state. It is empty for dynamic events. */
    private final byte[] declared;

    /** The class's own format, if that is another. Flink writes restored state with the old serializer until it is used again. */
    private final byte @Nullable [] changed;

    private transient @Nullable EventCodec<T> codec;
    private transient @Nullable Described last;

    @SuppressWarnings("ArrayRecordComponent") // it is never compared
    private record Described(Format format, byte[] bytes) {}

    EventSerializer(Class<T> type) {
        this(type, type == DynamicEvent.class ? new byte[0] : Format.of(type).toBytes());
    }

    EventSerializer(Class<T> type, byte[] declared) {
        this.type = type;
        this.declared = declared;
        byte[] own = type == DynamicEvent.class ? declared : Format.of(type).toBytes();
        changed = Arrays.equals(own, declared) ? null : own;
    }

    @Override
    public void serialize(@Nullable T event, DataOutputView out) throws IOException {
        if (event == null) {
            out.writeInt(NULL);
            return;
        }
        if (changed != null) {
            out.writeInt(CHANGED);
        }
        writeBytes(codec().encode(event), out);
        if (changed != null) {
            writeBytes(changed, out);
        } else if (event instanceof DynamicEvent dynamic) {
            if (last == null || !last.format.equals(dynamic.format())) {
                last = new Described(dynamic.format(), dynamic.format().toBytes());
            }
            writeBytes(last.bytes, out);
        }
    }

    @Override
    public @Nullable T deserialize(DataInputView in) throws IOException {
        int length = in.readInt();
        if (length == NULL) {
            return null;
        }
        byte[] event = readBytes(length == CHANGED ? in.readInt() : length, in);
        byte[] format = type == DynamicEvent.class || length == CHANGED ? readBytes(in.readInt(), in) : declared;
        if (last == null || !Arrays.equals(last.bytes, format)) {
            last = new Described(Format.fromBytes(format), format);
        }
        Format written = last.format;
        return codec().decode(written, event);
    }

    @Override
    public @Nullable T deserialize(T reuse, DataInputView in) throws IOException {
        return deserialize(in);
    }

    @Override
    public void copy(DataInputView in, DataOutputView out) throws IOException {
        int length = in.readInt();
        out.writeInt(length);
        if (length == CHANGED) {
            writeBytes(readBytes(in.readInt(), in), out);
            writeBytes(readBytes(in.readInt(), in), out);
        } else if (length != NULL) {
            out.write(readBytes(length, in));
            if (type == DynamicEvent.class) {
                writeBytes(readBytes(in.readInt(), in), out);
            }
        }
    }

    @Override
    public @Nullable T copy(@Nullable T event) {
        return event == null || isImmutableType() ? event : codec().decode(Format.of(type), codec().encode(event));
    }

    @Override
    public @Nullable T copy(T event, T reuse) {
        return copy(event);
    }

    /** A record may hold arrays, and the program's own lists. */
    @Override
    public boolean isImmutableType() {
        return type == DynamicEvent.class;
    }

    @Override
    public TypeSerializer<T> duplicate() {
        return new EventSerializer<>(type, declared);
    }

    @Override
    public @Nullable T createInstance() {
        return null;
    }

    @Override
    public int getLength() {
        return -1;
    }

    @Override
    public TypeSerializerSnapshot<T> snapshotConfiguration() {
        return new EventSerializerSnapshot<>(type, declared);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof EventSerializer<?> that && type == that.type && Arrays.equals(declared, that.declared);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(declared);
    }

    static void writeBytes(byte[] bytes, DataOutputView out) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    static byte[] readBytes(int length, DataInputView in) throws IOException {
        if (length < 0) {
            throw new IOException("stored events are damaged: a length is " + length);
        }
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return bytes;
    }

    private EventCodec<T> codec() {
        if (codec == null) {
            codec = EventCodec.of(type);
        }
        return codec;
    }
}
