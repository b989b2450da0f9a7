package io.tidegate.internal.format;

import io.tidegate.Block;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A decoder's position and scratch space, owned by the thread that is decoding. A peer may be changing the bytes, so
 * each length, count and tag is read once, and checked before use.
 */
final class ByteSource {
    final CodecScratch scratch = new CodecScratch();
    final ShortTexts shortTexts = new ShortTexts();
    boolean ignoresBlocks;

    private int position;
    private int end;
    private int depth;
    private int recursion;
    private List<Block> blocks = List.of();

    @SuppressWarnings("ReferenceEquality")
    void start(int at, int end, List<Block> blocks) {
        this.position = at;
        this.end = end;
        this.depth = 0;
        // Storing a reference costs a collector barrier, and the list is nearly always the same one.
        if (this.blocks != blocks) {
            this.blocks = blocks;
        }
    }

    int position() {
        return position;
    }

    void finish() {
        if (position != end) {
            throw new MalformedException((end - position) + " bytes are left after the last field");
        }
    }

    /** Consumes the next bytes, and returns their index. */
    int take(int bytes) {
        int at = position;
        if (bytes > end - at) {
            throw truncated(bytes);
        }
        position = at + bytes;
        return at;
    }

    private MalformedException truncated(int bytes) {
        return new MalformedException("a value needs " + bytes + " bytes, but " + (end - position) + " are left");
    }

    byte getByte(ByteBuffer in) {
        return in.get(take(1));
    }

    int getInt(ByteBuffer in) {
        return in.getInt(take(Integer.BYTES));
    }

    boolean getBoolean(ByteBuffer in) {
        return toBoolean(getByte(in));
    }

    static boolean toBoolean(byte value) {
        if ((value & ~1) != 0) {
            throw new MalformedException("a flag is " + value + ", which is neither 0 nor 1");
        }
        return value != 0;
    }

    /** Reads a count of things of at least {@code each} bytes, which is never 0. It is {@link Layout#NULL} for null. */
    int getCount(ByteBuffer in, int each) {
        int count = getInt(in);
        if (count < Layout.NULL || (long) count * each > end - position) {
            throw new MalformedException(
                    "a length or count of " + count + " does not fit the " + (end - position) + " bytes that are left");
        }
        return count;
    }

    /** Passes over a field's block, whose index is checked unless only a key is being read. */
    void skipBlock(int index) {
        if (index != Layout.NULL && !ignoresBlocks) {
            block(index);
        }
    }

    Block block(int index) {
        if (index < 0 || index >= blocks.size()) {
            throw new MalformedException("a field refers to block " + index + " of an event with " + blocks.size());
        }
        return blocks.get(index);
    }

    /** Brackets each level of nesting that the bytes choose, as opposed to a format that is already checked. */
    void descend() {
        if (++depth > Layout.MAX_DEPTH) {
            throw new MalformedException("values nest more than " + Layout.MAX_DEPTH + " levels deep");
        }
    }

    void ascend() {
        depth--;
    }

    /** Brackets each level of a recursive type, which is counted apart from those of an {@code any} inside it. */
    void enterRecursive() {
        if (recursion == Layout.MAX_DEPTH) {
            throw new MalformedException("records nest more than " + Layout.MAX_DEPTH + " levels deep");
        }
        recursion++;
    }

    void leaveRecursive() {
        recursion--;
    }

    /** Reads which of a sealed format's variants follows. */
    int getVariant(ByteBuffer in, int variants) {
        int index = getInt(in);
        if (index < 0 || index >= variants) {
            throw new MalformedException("a value is variant " + index + " of a format with " + variants);
        }
        return index;
    }
}
