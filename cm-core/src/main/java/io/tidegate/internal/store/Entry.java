package io.tidegate.internal.store;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * The layout of one entry of a segment, and the header of the one in hand. It belongs to its reader or writer.
 *
 * <pre>
 * kind u32 | header CRC u32 | first u64 | time u64 | synced u64 | length u64 | count u32 | head bytes u32 |
 * content, padded to 8 | content CRC u64
 * </pre>
 */
final class Entry {
    static final int HEADER = 48;
    static final int TRAILER = 8;

    /** Records, as they lie in memory. */
    static final int EVENTS = 0x5447_0001;
    /** One record, which is the head, and then its parts. */
    static final int LARGE = 0x5447_0002;
    /** An id u64, and the description of the format that it stands for in the rest of the segment. */
    static final int FORMAT = 0x5447_0003;
    /** Events missed u64, and restarts u64, of the stream's source. */
    static final int GAP = 0x5447_0004;
    /** Nothing. It is there to say how much had been synced. */
    static final int MARK = 0x5447_0005;

    int kind;
    /** The sequence of its first event, or else of the next. */
    long first;

    long time;
    /** How much of the file had been synced when this was written. */
    long synced;

    long length;
    int count;
    /** How much of the content is records, or is read whole for another kind. */
    int headBytes;

    private final CRC32C crc = new CRC32C();

    static long padded(long bytes) {
        return (bytes + 7) & ~7;
    }

    static long checksum(ByteBuffer bytes, int from, int to) {
        var sum = new CRC32C();
        update(sum, bytes, from, to);
        return sum.getValue();
    }

    /** Adds a range, and leaves the buffer's position and limit as they were. */
    static void update(CRC32C sum, ByteBuffer bytes, int from, int to) {
        int position = bytes.position();
        int limit = bytes.limit();
        sum.update(bytes.limit(to).position(from));
        bytes.limit(limit).position(position);
    }

    long size() {
        return HEADER + padded(length) + TRAILER;
    }

    /** Writes the header of the entry at an offset of a segment. */
    void write(ByteBuffer out, int at, SegmentHeader segment, long offset) {
        out.putInt(at, kind).putLong(at + 8, first).putLong(at + 16, time).putLong(at + 24, synced);
        out.putLong(at + 32, length).putInt(at + 40, count).putInt(at + 44, headBytes);
        out.putInt(at + 4, check(out, at, segment, offset));
    }

    /** Reads such a header, and returns whether it is one. */
    boolean read(ByteBuffer in, int at, SegmentHeader segment, long offset) {
        kind = in.getInt(at);
        if (kind < EVENTS || kind > MARK || in.getInt(at + 4) != check(in, at, segment, offset)) {
            return false;
        }
        first = in.getLong(at + 8);
        time = in.getLong(at + 16);
        synced = in.getLong(at + 24);
        length = in.getLong(at + 32);
        count = in.getInt(at + 40);
        headBytes = in.getInt(at + 44);
        return true;
    }

    /** It covers the place too, so that a copy of a log inside a block is never taken for entries. */
    private int check(ByteBuffer bytes, int at, SegmentHeader segment, long offset) {
        crc.reset();
        update(crc, bytes, at, at + 4);
        update(crc, bytes, at + 8, at + HEADER);
        return (int) (crc.getValue() ^ (segment.identity() + segment.first() + offset));
    }
}
