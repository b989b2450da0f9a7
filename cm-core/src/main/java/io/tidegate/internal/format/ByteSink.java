package io.tidegate.internal.format;

import io.tidegate.Block;
import io.tidegate.FormatException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * An encoder's position and scratch space, owned by the thread that is encoding. Past the limit it goes on counting
 * but reserves nothing, so one piece of code both writes a value and measures it.
 */
final class ByteSink {
    final CodecScratch scratch = new CodecScratch();
    private long position;
    private int limit;
    private int recursion;
    private @Nullable List<Block> blocks;
    private @Nullable Entries entries;

    /** With no list of blocks, they are only measured. */
    @SuppressWarnings("ReferenceEquality")
    void start(int at, int limit, @Nullable List<Block> blocks) {
        this.position = at;
        this.limit = limit;
        // Storing a reference costs a collector barrier, and the list is nearly always the same one.
        if (this.blocks != blocks) {
            this.blocks = blocks;
        }
    }

    long position() {
        return position;
    }

    boolean hasRoom(int bytes) {
        return position + bytes <= limit;
    }

    /** Claims the next bytes, and returns their index, or -1 if they must not be written. */
    int reserve(long bytes) {
        long at = position;
        position = at + bytes;
        return position <= limit ? (int) at : -1;
    }

    void putByte(ByteBuffer out, int value) {
        int at = reserve(1);
        if (at >= 0) {
            out.put(at, (byte) value);
        }
    }

    void putInt(ByteBuffer out, int value) {
        int at = reserve(Integer.BYTES);
        if (at >= 0) {
            out.putInt(at, value);
        }
    }

    void enterRecursive() {
        if (recursion == Layout.MAX_DEPTH) {
            throw new FormatException("a record that contains itself nests more than " + Layout.MAX_DEPTH
                    + " levels deep, or forms a cycle; send the nodes as a list, and link them by index");
        }
        recursion++;
    }

    void leaveRecursive() {
        recursion--;
    }

    int add(Block block) {
        if (blocks == null) {
            return 0;
        }
        blocks.add(block);
        return blocks.size() - 1;
    }

    /** Lends a visitor of map entries, which unlike an iterator need not be allocated for each map. */
    Entries borrowEntries() {
        Entries free = entries == null ? new Entries() : entries;
        entries = free.next;
        return free;
    }

    /** Writes the entries of one map, and then returns itself to the sink. */
    final class Entries implements BiConsumer<@Nullable Object, @Nullable Object> {
        private @Nullable Entries next;
        private @Nullable ByteBuffer out;
        private ValueWriter keys = TextCodec.CODEC;
        private ValueWriter values = TextCodec.CODEC;
        private int count;

        /** Returns how many were written, which for a concurrent map may differ from any size that it reported. */
        int write(Map<?, ?> map, ByteBuffer out, ValueWriter keys, ValueWriter values) {
            this.out = out;
            this.keys = keys;
            this.values = values;
            count = 0;
            map.forEach(this);
            this.out = null;
            next = entries;
            entries = this;
            return count;
        }

        @Override
        public void accept(@Nullable Object key, @Nullable Object value) {
            ByteBuffer buffer = Objects.requireNonNull(out);
            keys.write(ByteSink.this, buffer, key);
            values.write(ByteSink.this, buffer, value);
            count++;
        }
    }
}
