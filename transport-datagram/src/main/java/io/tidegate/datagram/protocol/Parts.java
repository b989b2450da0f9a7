package io.tidegate.datagram.protocol;

import java.net.ProtocolException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/** The layout of a packet's body: parts, each a byte for its type and then its fields. Buffers are little-endian. */
public final class Parts {
    static final int ACK_BYTES = 37;
    static final int AT_BYTES = 9;
    static final int DATA_BYTES = 3;
    static final int COPY_BYTES = 13;
    static final int MISSING_BYTES = 13;
    static final int HEARD_BYTES = 11;
    static final int ASK_BYTES = 1;

    private static final byte ACK = 1;
    private static final byte AT = 2;
    private static final byte DATA = 3;
    private static final byte COPY = 4;
    private static final byte MISSING = 5;
    private static final byte HEARD = 6;
    private static final byte ASK = 7;
    private static final byte PROBE = 8;

    /** No stream is longer, and sums of such offsets do not overflow. */
    private static final long OFFSET_LIMIT = 1L << 61;

    private Parts() {}

    /** Takes the parts of one packet, in order. */
    interface Reader {
        void acknowledged(Acknowledgement ack) throws ProtocolException;

        void data(long offset, ByteBuffer packet, int at, int length) throws ProtocolException;

        void copy(long offset, int member, long position, int length) throws ProtocolException;

        void missing(long offset, int length) throws ProtocolException;

        void heard(int member, long total);

        void asked();
    }

    /**
     * What has arrived.
     *
     * @param low bit n stands for the packet {@code largest - n}; {@code high} goes on from 64
     * @param offset the stream is whole up to here
     */
    record Acknowledgement(long largest, long low, long high, int delayMicros, long offset) {
        static final int PACKETS = 2 * Long.SIZE;

        boolean has(long number) {
            long age = largest - number;
            return age >= 0 && age < PACKETS && ((age < Long.SIZE ? low >>> age : high >>> (age - Long.SIZE)) & 1) != 0;
        }
    }

    static void putAck(ByteBuffer out, Acknowledgement ack) {
        out.put(ACK)
                .putLong(ack.largest)
                .putLong(ack.low)
                .putLong(ack.high)
                .putInt(ack.delayMicros)
                .putLong(ack.offset);
    }

    /** Says where in the stream the DATA and COPY parts that follow begin. */
    static void putAt(ByteBuffer out, long offset) {
        out.put(AT).putLong(offset);
    }

    static void putData(ByteBuffer out, ByteRing stream, long offset, int length) {
        stream.get(offset, length, out.put(DATA).putShort((short) length));
    }

    static void putCopy(ByteBuffer out, int member, long position, int length) {
        out.put(COPY).putShort((short) member).putLong(position).putShort((short) length);
    }

    static void putMissing(ByteBuffer out, long offset, int length) {
        out.put(MISSING).putLong(offset).putInt(length);
    }

    static void putHeard(ByteBuffer out, int member, long total) {
        out.put(HEARD).putShort((short) member).putLong(total);
    }

    static void putAsk(ByteBuffer out) {
        out.put(ASK);
    }

    /** Begins a packet that tries a size, and tells the largest that has come. The rest is padding. */
    public static void putProbe(ByteBuffer out, int largestHeard) {
        out.put(PROBE).putInt(largestHeard);
    }

    /** {@return the largest size that a probe's sender has heard, or -1 if this is no probe} */
    public static int readProbe(ByteBuffer in) {
        return in.remaining() > Integer.BYTES && in.get(in.position()) == PROBE ? in.getInt(in.position() + 1) : -1;
    }

    static void read(ByteBuffer in, Reader reader) throws ProtocolException {
        try {
            for (long offset = 0; in.hasRemaining(); ) {
                offset = readPart(in, offset, reader);
            }
        } catch (BufferUnderflowException e) {
            throw violation("a packet that ends within a part");
        }
    }

    static ProtocolException violation(String what) {
        return new ProtocolException("the peer broke the datagram protocol: it sent " + what);
    }

    static long offset(ByteBuffer in) throws ProtocolException {
        long offset = in.getLong();
        if (offset < 0 || offset > OFFSET_LIMIT) {
            throw violation("the offset " + offset);
        }
        return offset;
    }

    /** Returns the stream's offset after the part. */
    private static long readPart(ByteBuffer in, long offset, Reader reader) throws ProtocolException {
        byte type = in.get();
        switch (type) {
            case ACK ->
                reader.acknowledged(
                        new Acknowledgement(offset(in), in.getLong(), in.getLong(), in.getInt(), offset(in)));
            case AT -> {
                return offset(in);
            }
            case DATA -> {
                int length = in.getChar();
                if (length > in.remaining()) {
                    throw new BufferUnderflowException();
                }
                reader.data(offset, in, in.position(), length);
                in.position(in.position() + length);
                return offset + length;
            }
            case COPY -> {
                int member = in.getChar();
                long position = offset(in);
                int length = in.getChar();
                reader.copy(offset, member, position, length);
                return offset + length;
            }
            case MISSING -> reader.missing(offset(in), in.getInt());
            case HEARD -> reader.heard(in.getChar(), offset(in));
            case ASK -> reader.asked();
            case PROBE -> in.position(in.limit());
            default -> throw violation("a part of the unknown type " + type + "; is it a newer version?");
        }
        return offset;
    }
}
