package io.tidegate.internal.bulk;

import io.tidegate.Ranges;
import io.tidegate.internal.wire.Frame;
import io.tidegate.internal.wire.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** The payload of a SELECT: the offer's id, the selection's number, the offset and the run, and then each count and stride. */
record SelectFrame(long offer, long number, Ranges ranges) {
    /** The most selections that a connection has between their SELECT and their RESPONSE or DENY. */
    static final int OPEN_LIMIT = 64;

    private static final int NUMBERS = 4;

    long[] encode() {
        LongStream repeats = ranges.repeats().stream().flatMapToLong(it -> LongStream.of(it.count(), it.stride()));
        return LongStream.concat(LongStream.of(offer, number, ranges.offset(), ranges.run()), repeats)
                .toArray();
    }

    static SelectFrame read(Frame frame) {
        int end = NUMBERS + frame.bytesAfter(NUMBERS).remaining() / Long.BYTES;
        List<Ranges.Repeat> repeats = new ArrayList<>();
        for (int at = NUMBERS; at < end; at += 2) {
            repeats.add(new Ranges.Repeat(frame.number(at), frame.number(at + 1)));
        }
        try {
            return new SelectFrame(
                    frame.number(0), frame.number(1), new Ranges(frame.number(2), frame.number(3), repeats));
        } catch (IllegalArgumentException e) {
            throw new ProtocolException("it selected what cannot be: " + e.getMessage());
        }
    }

    /** Returns the head of the REQUEST that answers it. */
    ByteBuffer answerHead() {
        return ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(0, number);
    }

    /** Returns the number of the selection that a REQUEST answers. */
    static long answered(ByteBuffer head) {
        if (head.remaining() != Long.BYTES) {
            throw new ProtocolException("it answered a selection with a head of " + head.remaining() + " bytes");
        }
        return head.getLong(0);
    }
}
