package io.tidegate.benchmarks.peers;

import io.tidegate.benchmarks.trial.Tick;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * What peers send: ticks, payloads and marks, told apart by length. A mark is one word. The near end sends the number
 * of its last message as a mark, and the far end sends it back if it has checked that many. Words are little-endian.
 */
final class Messages {
    static final int MARK_BYTES = Long.BYTES;

    /** The mark that ends a trial. It has no answer. */
    static final long END = 0;

    /** On a byte stream, each message follows its length. */
    static final int PREFIX_BYTES = Integer.BYTES;

    private Messages() {}

    /** Returns a direct buffer. Allocation zeroes it, so its pages have been touched. */
    static ByteBuffer allocate(int bytes) {
        return ByteBuffer.allocateDirect(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    static void putTick(ByteBuffer to, int at, long number) {
        for (int i = 0; i < Tick.WORDS; i++) {
            to.putLong(at + i * Long.BYTES, Tick.word(number, i));
        }
    }

    static void checkTick(ByteBuffer from, int at, long number) {
        Tick.check(
                number,
                from.getLong(at),
                from.getLong(at + 8),
                from.getLong(at + 16),
                from.getLong(at + 24),
                from.getLong(at + 32),
                from.getLong(at + 40),
                from.getLong(at + 48),
                from.getLong(at + 56));
    }

    static void checkLength(int length, int expected) {
        if (length != expected) {
            throw new IllegalStateException("expected a message of " + expected + " bytes, but got " + length);
        }
    }

    static void checkMark(long mark, long count) {
        if (mark != count) {
            throw new IllegalStateException("the other process counted " + mark + " messages, and this one " + count);
        }
    }
}
