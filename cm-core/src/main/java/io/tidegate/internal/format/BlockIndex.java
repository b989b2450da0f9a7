package io.tidegate.internal.format;

import io.tidegate.Block;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The layout of a block: its index among the event's blocks, whose bytes travel apart. */
enum BlockIndex implements ValueWriter, ValueReader {
    CODEC;

    @Override
    public void write(ByteSink sink, ByteBuffer out, @Nullable Object value) {
        sink.putInt(out, value == null ? Layout.NULL : sink.add((Block) value));
    }

    @Override
    public @Nullable Object read(ByteSource source, ByteBuffer in) {
        int index = source.getInt(in);
        return index == Layout.NULL ? null : source.block(index);
    }
}
