package io.tidegate.evpath.wire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The layout of frames, which {@link FrameReader} reads in either byte order. They are written little-endian. */
public final class Frames {
    /** What a caller sends first: its own listening port. */
    public static final int PREFIX = 4;

    public static final int ID_BYTES = 12;

    /** The longest frame that is read or written. */
    public static final int LIMIT = 1 << 30;

    static final int CM = 0x434d0000;
    static final int FORMAT = 0x5042494f;
    static final int ANSWER = 1 << 31;
    static final int HANDSHAKE_BYTES = 20;
    static final int FORMAT_HEADER = 24;
    static final int FORMAT_REPLY = 1;
    static final int FORMAT_ANNOUNCEMENT = 2;
    private static final int EVENT_HEADER = 16;
    private static final int NO_FORMAT_SERVER = -1;
    private static final int CHECKSUMMED_BELOW = 10_240;

    private Frames() {}

    /** Returns a handshake, after a prefix of zeros if it is the caller's: a manager that cannot be called back. */
    public static ByteBuffer handshake(int manager, boolean answer) {
        int prefix = answer ? 0 : PREFIX;
        return room(prefix + HANDSHAKE_BYTES)
                .position(prefix)
                .putInt(CM | 'H' << 8)
                .putInt(1 << 24 | HANDSHAKE_BYTES)
                .putInt(NO_FORMAT_SERVER)
                .putInt(answer ? manager | ANSWER : manager)
                .clear();
    }

    /** Returns the ID that C would give a description. */
    public static byte[] formatId(byte[] description) {
        return ByteBuffer.allocate(ID_BYTES)
                .putInt(2 << 24 | description.length / 4)
                .putLong(Lookup3.hash(description))
                .array();
    }

    public static ByteBuffer announcement(byte[] description) {
        return room(FORMAT_HEADER + ID_BYTES + description.length)
                .putInt(FORMAT)
                .putInt(16 + ID_BYTES + description.length)
                .putInt(FORMAT_ANNOUNCEMENT)
                .putInt(0)
                .putInt(ID_BYTES)
                .putInt(description.length)
                .put(formatId(description))
                .put(description)
                .flip();
    }

    /** Returns where the record starts in an event with these attributes. */
    public static int recordOffset(byte[] attributes) {
        return EVENT_HEADER + (attributes.length + 7 & -8);
    }

    /** Completes an event in a buffer that holds zeros up to {@link #recordOffset}, and then the record. */
    public static ByteBuffer event(ByteBuffer withRecord, long stone, byte[] attributes) {
        ByteBuffer frame = withRecord.slice().order(ByteOrder.LITTLE_ENDIAN);
        int record = recordOffset(attributes);
        frame.putInt(4, frame.limit() - record)
                .putInt(8, record - EVENT_HEADER)
                .putInt(12, (int) stone)
                .put(EVENT_HEADER, attributes);
        return frame.putInt(0, CM | 'L' << 8 | (frame.limit() < CHECKSUMMED_BELOW ? checksum(frame) : 0));
    }

    static int checksum(ByteBuffer frame) {
        int sum = 0;
        for (int i = Integer.BYTES; i < frame.limit(); i++) {
            sum += frame.get(i);
        }
        return sum & 0xff;
    }

    private static ByteBuffer room(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
