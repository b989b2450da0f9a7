package io.tidegate.flink;

import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/**
 * What a checkpoint says of the events in it: their class and its format. It is public only because Flink makes it by its
 * name, which is therefore part of the stored format. It belongs to the thread that restores it.
 *
 * @param <T> the event type
 */
public final class EventSerializerSnapshot<T> implements TypeSerializerSnapshot<T> {
    private static final int VERSION = 1;

    private @Nullable Class<T> type;
    private byte[] format = new byte[0];

    /** For Flink, which then calls {@link #readSnapshot}. */
    public EventSerializerSnapshot() {}

    EventSerializerSnapshot(Class<T> type, byte[] format) {
        this.type = type;
        this.format = format;
    }

    @Override
    public int getCurrentVersion() {
        return VERSION;
    }

    @Override
    public void writeSnapshot(DataOutputView out) throws IOException {
        out.writeUTF(Objects.requireNonNull(type).getName());
        EventSerializer.writeBytes(format, out);
    }

    @Override
    public void readSnapshot(int version, DataInputView in, ClassLoader loader) throws IOException {
        StateSerializer.checkVersion(version, VERSION);
        type = InstantiationUtil.resolveClassByName(in, loader);
        format = EventSerializer.readBytes(in.readInt(), in);
    }

    @Override
    public TypeSerializer<T> restoreSerializer() {
        return new EventSerializer<>(Objects.requireNonNull(type), format);
    }

    @Override
    public TypeSerializerSchemaCompatibility<T> resolveSchemaCompatibility(TypeSerializerSnapshot<T> stored) {
        if (!(stored instanceof EventSerializerSnapshot<T> old) || old.type != type) {
            return TypeSerializerSchemaCompatibility.incompatible();
        }
        return Arrays.equals(old.format, format)
                ? TypeSerializerSchemaCompatibility.compatibleAsIs()
                : TypeSerializerSchemaCompatibility.compatibleAfterMigration();
    }
}
