package io.tidegate.datagram.protocol;

import java.nio.ByteBuffer;

/** A moving span of an endless run of bytes, by their offsets in that. Its owner guards it. */
final class ByteRing {
    private final int least;

    private byte[] bytes;
    private long longestSpan;

    /** @param capacity a power of two */
    ByteRing(int capacity) {
        least = capacity;
        bytes = new byte[capacity];
    }

    /** Makes room for the span from one offset to another, and keeps what it holds from the first on. */
    void cover(long from, long to) {
        longestSpan = Math.max(longestSpan, to - from);
        if (to - from > bytes.length) {
            byte[] old = bytes;
            int at = index(from);
            bytes = new byte[Integer.highestOneBit(Math.toIntExact(to - from - 1)) << 1];
            put(from, ByteBuffer.wrap(old), at, old.length - at);
            put(from + old.length - at, ByteBuffer.wrap(old), 0, at);
        }
    }

    /** Goes back to its first size, unless a span since the last call has used a fair part of it. It must hold nothing that is needed. */
    void shrinkIfIdle() {
        if (bytes.length > least && longestSpan < bytes.length / 16) {
            bytes = new byte[least];
        }
        longestSpan = 0;
    }

    void put(long offset, ByteBuffer source, int from, int length) {
        int first = untilEnd(offset, length);
        source.get(from, bytes, index(offset), first);
        source.get(from + first, bytes, 0, length - first);
    }

    void put(long offset, ByteRing source, long from, int length) {
        int first = source.untilEnd(from, length);
        put(offset, ByteBuffer.wrap(source.bytes), source.index(from), first);
        put(offset + first, ByteBuffer.wrap(source.bytes), 0, length - first);
    }

    /** Appends bytes to a buffer. */
    void get(long offset, int length, ByteBuffer target) {
        int first = untilEnd(offset, length);
        target.put(bytes, index(offset), first).put(bytes, 0, length - first);
    }

    private int untilEnd(long offset, int length) {
        return Math.min(length, bytes.length - index(offset));
    }

    private int index(long offset) {
        return (int) offset & (bytes.length - 1);
    }
}
