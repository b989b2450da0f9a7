package io.tidegate.benchmarks.trial;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** How a large payload is written before it is sent, and checked when it has arrived. Payloads are numbered from 1. */
public enum Payload {
    /** The source is written once, as payload 0, and sent again and again. The receiver looks at both ends of it. */
    REUSED,

    /** The sender writes every word afresh, and the receiver reads every word. */
    FRESH;

    /** Writes a payload from the buffer's position to its limit, and moves neither. */
    public static void write(ByteBuffer buffer, long number) {
        ByteBuffer bytes = buffer.slice().order(ByteOrder.LITTLE_ENDIAN);
        for (int at = 0; at < bytes.limit(); at += Long.BYTES) {
            bytes.putLong(at, number + at);
        }
    }

    /** Throws unless the buffer holds that payload, of that size, from its position to its limit. */
    public void check(ByteBuffer buffer, long number, int size) {
        ByteBuffer bytes = buffer.slice().order(ByteOrder.LITTLE_ENDIAN);
        if (bytes.limit() != size) {
            throw new IllegalStateException("payload " + number + " has " + bytes.limit() + " bytes, not " + size);
        }
        long wrong = 0;
        if (this == REUSED) {
            int last = size - Long.BYTES;
            wrong = bytes.getLong(0) | (bytes.getLong(last) ^ last);
        } else {
            for (int at = 0; at < size; at += Long.BYTES) {
                wrong |= bytes.getLong(at) ^ (number + at);
            }
        }
        if (wrong != 0) {
            throw new IllegalStateException("payload " + number + " is damaged");
        }
    }
}
