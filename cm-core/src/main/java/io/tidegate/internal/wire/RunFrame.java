package io.tidegate.internal.wire;

import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;

/**
 * The layout of an EVENTS frame, and of a large event's head, which is the same with one record.
 *
 * <pre>
 * header | [missed u64] | records
 * </pre>
 *
 * <p>A gap travels in the frame of the event that follows it, so the two arrive together or not at all.
 */
public final class RunFrame {
    /** The most announced events of one channel whose pulls have not ended. */
    public static final int OPEN_PULLS_LIMIT = 64;

    /** How many events a group's member may keep from the others, beside those that it has deferred. */
    public static final int MEMBER_EVENTS = 16;

    /** The most that a frame adds to a record, with its padding. */
    public static final int OVERHEAD = Frames.HEADER + 2 * Long.BYTES;

    private static final int AFTER_GAP = 1;

    private RunFrame() {}

    /** Returns the header of a frame with so many bytes of records. */
    public static long header(int channel, int bytes, long missed, boolean restarted) {
        int flags = (missed > 0 ? AFTER_GAP : 0) | (restarted ? FrameType.RESTARTED : 0);
        return Frames.header(Frames.HEADER + (missed > 0 ? Long.BYTES : 0) + bytes, FrameType.EVENTS, flags, channel);
    }

    /** Writes the gap, if there is one, and returns where the records go. */
    public static int putGap(ByteBuffer frame, int at, long missed) {
        if (missed == 0) {
            return at + Frames.HEADER;
        }
        frame.putLong(at + Frames.HEADER, missed);
        return at + Frames.HEADER + Long.BYTES;
    }

    /** Returns how far from the frame's start its records lie. */
    public static int recordsOffset(long header) {
        return Frames.HEADER + ((Frames.flags(header) & AFTER_GAP) != 0 ? Long.BYTES : 0);
    }

    /** Returns the count of events that were lost before the first. The frame must reach its records. */
    public static long missed(ByteBuffer frame, int at, long header) {
        return (Frames.flags(header) & AFTER_GAP) == 0 ? 0 : checkMissed(frame.getLong(at + Frames.HEADER));
    }

    public static long checkMissed(long missed) {
        if (missed < 0 || missed > Long.MAX_VALUE / 2) {
            throw new ProtocolException("it claims to have dropped " + missed + " events");
        }
        return missed;
    }
}
