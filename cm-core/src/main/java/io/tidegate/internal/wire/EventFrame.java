package io.tidegate.internal.wire;

import io.tidegate.attr.AttrList;
import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;

/**
 * The layout of EVENT and PULLED frames.
 *
 * <pre>
 * header | sequence u64 | format u32 | attribute bytes u16 | parts u16 | attributes | part lengths u64... | record
 * </pre>
 *
 * <p>The parts are the event's blocks, after the record itself if that is {@link #SPILLED}. In an EVENT their bytes
 * follow the record; for a PULLED frame they are the body that is pulled.
 */
public final class EventFrame {
    /** The size of the fixed part, which is also what each event costs in credit beyond its bytes. */
    public static final int FIXED = 24;

    /** The flag for a record that is the first part, in place of following the part lengths. */
    public static final int SPILLED = 1;

    /** The flag for an event that was sent before, on a channel that was lost. */
    public static final int REDELIVERED = 2;

    public static final int ATTRIBUTES_LIMIT = 8 * 1024;
    public static final int PARTS_LIMIT = 256;
    public static final int RECORD_LIMIT = 1 << 30;

    /** The most announced events of one channel whose pulls have not ended. */
    public static final int OPEN_PULLS_LIMIT = 64;

    /** What a pulled event costs in credit beyond its head. Its body counts against the receiver's memory. */
    public static final int PULL_CHARGE = 4096;

    private static final int SEQUENCE = 8;
    private static final int FORMAT = 16;
    private static final int ATTRIBUTE_BYTES = 20;
    private static final int PARTS = 22;

    private EventFrame() {}

    public static void putFixed(ByteBuffer frame, int at, long sequence, int format, int attributeBytes, int parts) {
        frame.putLong(at + SEQUENCE, sequence);
        frame.putLong(at + FORMAT, format | (long) attributeBytes << 32 | (long) parts << 48);
    }

    public static void putSequence(ByteBuffer frame, int at, long sequence) {
        frame.putLong(at + SEQUENCE, sequence);
    }

    /** Copies all but the header of a frame that takes so much room. */
    public static void copyPayload(ByteBuffer from, int at, ByteBuffer to, int toAt, int room) {
        to.put(toAt + Frames.HEADER, from, at + Frames.HEADER, room - Frames.HEADER);
    }

    /** Clears the padding after a frame, which would otherwise carry whatever the buffer held before. */
    public static void pad(ByteBuffer frame, int end) {
        for (int i = end; (i & 7) != 0; i++) {
            frame.put(i, (byte) 0);
        }
    }

    public static long sequence(ByteBuffer frame, int at) {
        return frame.getLong(at + SEQUENCE);
    }

    public static int format(long layout) {
        return (int) layout;
    }

    public static int format(ByteBuffer frame, int at) {
        return frame.getInt(at + FORMAT);
    }

    /** Returns whether the record follows the fixed part at once, and is all there is. */
    public static boolean isPlain(long layout) {
        return layout >>> Integer.SIZE == 0;
    }

    /** Returns whether a header is that of an inline event with no flag. */
    public static boolean isFirstSending(long header) {
        return Frames.type(header) == FrameType.EVENT && Frames.flags(header) == 0;
    }

    /** Returns the format, the size of the attributes and the number of parts, as one word to compare. */
    public static long layout(ByteBuffer frame, int at) {
        return frame.getLong(at + FORMAT);
    }

    public static int attributeBytes(ByteBuffer frame, int at) {
        return frame.getChar(at + ATTRIBUTE_BYTES);
    }

    public static AttrList attributes(ByteBuffer frame, int at) {
        int bytes = attributeBytes(frame, at);
        return bytes == 0 ? AttrList.empty() : AttrList.readFrom(frame.slice(at + FIXED, bytes));
    }

    public static int parts(ByteBuffer frame, int at) {
        return frame.getChar(at + PARTS);
    }

    /** Returns where, from the frame's start, the length of a part is kept; or for the part after the last, the record. */
    public static int partOffset(int attributeBytes, int part) {
        return FIXED + attributeBytes + Long.BYTES * part;
    }

    /** Reads the part lengths of a frame of this length, checking that they are there and have a sum. */
    public static long[] partLengths(ByteBuffer frame, int at, int length) {
        int attributeBytes = attributeBytes(frame, at);
        int parts = parts(frame, at);
        if (parts > PARTS_LIMIT || attributeBytes > ATTRIBUTES_LIMIT || partOffset(attributeBytes, parts) > length) {
            throw new ProtocolException("an event of " + length + " bytes claims " + parts + " parts and "
                    + attributeBytes + " bytes of attributes");
        }
        long[] lengths = new long[parts];
        for (int i = 0; i < parts; i++) {
            lengths[i] = frame.getLong(at + partOffset(attributeBytes, i));
            if (lengths[i] < 0 || lengths[i] > Long.MAX_VALUE / PARTS_LIMIT) {
                throw new ProtocolException("an event claims a part of " + lengths[i] + " bytes");
            }
        }
        return lengths;
    }

    /** Returns whether two headers have the same type, flags and channel. */
    public static boolean continuesRun(long first, long next) {
        return (first ^ next) == Frames.length(first ^ next);
    }

    /** Returns the credit that a frame takes. */
    public static int cost(long header) {
        int room = Frames.padded(Frames.length(header));
        return Frames.type(header) == FrameType.PULLED ? room + PULL_CHARGE : room;
    }
}
