package io.tidegate.spi;

/**
 * The frame header: one little-endian 64-bit word that holds, from its low bits up, the frame's length (24 bits, the
 * header included), its type (8), flags (8) and channel (24). A frame is padded to a multiple of 8 bytes, which its
 * length does not count. No header is zero.
 *
 * <p>The constants belong to the wire protocol, and change only with its version. Any thread may call the methods.
 */
public final class Frames {
    /** The header's size in bytes. */
    public static final int HEADER = 8;

    /** The longest frame that is not an inline event. */
    public static final int CONTROL_LIMIT = 32 * 1024;

    /** The longest head of a large event, which travels in its REQUEST. */
    public static final int HEAD_LIMIT = 12 * 1024;

    /** The most segments in a {@link Body}. */
    public static final int SEGMENT_LIMIT = 512;

    /** Types from here up to 255 are the transport's own. */
    public static final int FIRST_TRANSPORT_TYPE = 128;

    /** The flag of a frame that ends the connection where its type is unknown. Any other unknown frame is skipped. */
    public static final int CRITICAL = 0x80;

    private static final int EVENT_OVERHEAD = 4096;

    private Frames() {}

    /** {@return the header with these parts} */
    public static long header(int length, int type, int flags, int channel) {
        return length | (long) type << 24 | (long) flags << 32 | (long) channel << 40;
    }

    /** {@return the frame's length, with its header and without its padding} */
    public static int length(long header) {
        return (int) header & 0xFF_FFFF;
    }

    /** {@return the frame's type} */
    public static int type(long header) {
        return (int) header >>> 24;
    }

    /** {@return the frame's flags} */
    public static int flags(long header) {
        return (int) (header >>> 32) & 0xFF;
    }

    /** {@return the frame's channel} */
    public static int channel(long header) {
        return (int) (header >>> 40);
    }

    /** {@return the room that a frame of this length takes} */
    public static int padded(int length) {
        return (length + 7) & ~7;
    }

    /** {@return the most room that any frame takes on a link with this piggyback limit} */
    public static int longest(int piggybackLimit) {
        return Math.max(CONTROL_LIMIT, padded(piggybackLimit + EVENT_OVERHEAD));
    }
}
