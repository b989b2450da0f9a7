package io.tidegate.internal.log;

import io.tidegate.Block;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.format.Decoder;
import io.tidegate.internal.memory.PooledBlock;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.List;

/**
 * The layout of one event, in a log and on the wire. Records follow one another, each padded to 8 bytes.
 *
 * <pre>
 * length u24 | flags u8 | format u32 | sequence u64 | [attribute bytes u16 | parts u16 | attributes | part lengths] | value
 * </pre>
 *
 * <p>The bracketed part is there only with the flag {@link #EXTENDED}. The parts are the event's blocks, after the value
 * itself if that is {@link #SPILLED}. Their bytes follow the value, or else are the body that is pulled.
 */
public final class EventRecord {
    public static final int HEADER = 16;

    /** The flag for a value that is the first part. */
    public static final int SPILLED = 1;

    /** The flag for an event that may have been delivered before. */
    public static final int REDELIVERED = 2;

    /** The flag for a record with attributes or parts. */
    public static final int EXTENDED = 4;

    public static final int ATTRIBUTES_LIMIT = 8 * 1024;
    public static final int PARTS_LIMIT = 256;
    public static final int VALUE_LIMIT = 1 << 30;

    private static final int FLAGS = 3;
    private static final int SEQUENCE = 8;
    private static final int ATTRIBUTES = HEADER + 2 * Short.BYTES;

    private EventRecord() {}

    /** Returns a record's first word. */
    public static long word(int length, int flags, int format) {
        return length | (long) flags << 24 | (long) format << 32;
    }

    /** Returns the length without the padding. */
    public static int length(long word) {
        return (int) word & 0xFF_FFFF;
    }

    /** Returns the length with the padding. */
    public static int room(long word) {
        return (length(word) + 7) & ~7;
    }

    public static int flags(long word) {
        return (int) word >>> 24;
    }

    public static int format(long word) {
        return (int) (word >>> 32);
    }

    /** Returns the flags and the format, as one number to compare. */
    public static long shape(long word) {
        return word >>> 24;
    }

    public static long sequence(ByteBuffer bytes, int at) {
        return bytes.getLong(at + SEQUENCE);
    }

    public static void putSequence(ByteBuffer bytes, int at, long sequence) {
        bytes.putLong(at + SEQUENCE, sequence);
    }

    public static void putFormat(ByteBuffer bytes, int at, int format) {
        bytes.putInt(at + Integer.BYTES, format);
    }

    public static void markRedelivered(ByteBuffer bytes, int at) {
        bytes.put(at + FLAGS, (byte) (bytes.get(at + FLAGS) | REDELIVERED));
    }

    /** Writes the first word of a record that is complete but for that, and clears the padding. Returns its room. */
    public static int finish(ByteBuffer bytes, int at, long word) {
        bytes.putLong(at, word);
        for (int i = at + length(word); (i & 7) != 0; i++) {
            bytes.put(i, (byte) 0);
        }
        return room(word);
    }

    /** Returns the end of the records that fit below a limit, or else of the first. They must go on past that limit. */
    public static int cutRun(ByteBuffer bytes, int from, int limit) {
        int at = from + room(bytes.getLong(from));
        for (int room = room(bytes.getLong(at)); at + room <= limit; room = room(bytes.getLong(at))) {
            // Records mostly take the same room, and then their places need not wait for their first words.
            do {
                at += room;
            } while (at + room <= limit && room(bytes.getLong(at)) == room);
        }
        return at;
    }

    /** As {@link #finish}, but faster, where the eight bytes after the record may be overwritten. */
    public static int finishAtEnd(ByteBuffer bytes, int at, long word) {
        bytes.putLong(at, word).putLong(at + length(word), 0);
        return room(word);
    }

    /** Returns how far from its start an extended record's value lies. */
    public static int valueOffset(int attributeBytes, int parts) {
        return ATTRIBUTES + attributeBytes + Long.BYTES * parts;
    }

    public static int valueOffset(ByteBuffer bytes, int at) {
        return isExtended(bytes, at) ? valueOffset(attributeBytes(bytes, at), parts(bytes, at)) : HEADER;
    }

    /** Writes what lies between an extended record's sequence and its value. */
    public static void putExtension(ByteBuffer bytes, int at, byte[] attributes, long[] partLengths) {
        bytes.putChar(at + HEADER, (char) attributes.length);
        bytes.putChar(at + HEADER + Short.BYTES, (char) partLengths.length);
        bytes.put(at + ATTRIBUTES, attributes);
        for (int i = 0; i < partLengths.length; i++) {
            bytes.putLong(at + valueOffset(attributes.length, i), partLengths[i]);
        }
    }

    public static int attributeBytes(ByteBuffer bytes, int at) {
        return isExtended(bytes, at) ? bytes.getChar(at + HEADER) : 0;
    }

    public static byte[] encodedAttributes(ByteBuffer bytes, int at) {
        byte[] encoded = new byte[attributeBytes(bytes, at)];
        if (encoded.length > 0) {
            bytes.get(at + ATTRIBUTES, encoded);
        }
        return encoded;
    }

    public static AttrList attributes(ByteBuffer bytes, int at) {
        int length = attributeBytes(bytes, at);
        return length == 0 ? AttrList.empty() : AttrList.readFrom(bytes.slice(at + ATTRIBUTES, length));
    }

    /** Returns the size of the attributes and the value, which is what {@code piggyback-limit} measures. */
    public static int eventBytes(ByteBuffer bytes, int at) {
        return length(bytes.getLong(at)) - valueOffset(bytes, at) + attributeBytes(bytes, at);
    }

    /** Reads the lengths of the parts, and checks that the extension lies within the record. */
    public static long[] partLengths(ByteBuffer bytes, int at) {
        int length = length(bytes.getLong(at));
        if (isExtended(bytes, at) && length < ATTRIBUTES) {
            throw new IllegalArgumentException("an event of " + length + " bytes claims attributes or parts");
        }
        int attributeBytes = attributeBytes(bytes, at);
        int parts = parts(bytes, at);
        if (parts > PARTS_LIMIT || attributeBytes > ATTRIBUTES_LIMIT || valueOffset(bytes, at) > length) {
            throw new IllegalArgumentException("an event of " + length + " bytes claims " + parts + " parts and "
                    + attributeBytes + " bytes of attributes");
        }
        long[] lengths = new long[parts];
        for (int i = 0; i < parts; i++) {
            lengths[i] = bytes.getLong(at + valueOffset(attributeBytes, i));
            if (lengths[i] < 0 || lengths[i] > Long.MAX_VALUE / PARTS_LIMIT) {
                throw new IllegalArgumentException("an event claims a part of " + lengths[i] + " bytes");
            }
        }
        return lengths;
    }

    /** Decodes a record whose extension has been checked, and which ends with its value. */
    public static <T> T decode(Decoder<T> decoder, ByteBuffer bytes, int at, int end, List<PooledBlock> parts) {
        if ((flags(bytes.getLong(at)) & SPILLED) == 0) {
            return decoder.decode(
                    bytes,
                    at + valueOffset(bytes, at),
                    end,
                    parts.isEmpty() ? List.of() : Collections.unmodifiableList(parts));
        }
        long length = parts.isEmpty() ? -1 : bytes.getLong(at + valueOffset(attributeBytes(bytes, at), 0));
        if (length < 0 || length > VALUE_LIMIT) {
            throw new IllegalArgumentException("an event's value is missing, or too long");
        }
        ByteBuffer value = length == 0 ? bytes : parts.get(0).segments().get(0).view();
        List<Block> blocks = Collections.unmodifiableList(parts.subList(1, parts.size()));
        return decoder.decode(value.order(ByteOrder.LITTLE_ENDIAN), 0, (int) length, blocks);
    }

    private static boolean isExtended(ByteBuffer bytes, int at) {
        return (bytes.get(at + FLAGS) & EXTENDED) != 0;
    }

    private static int parts(ByteBuffer bytes, int at) {
        return isExtended(bytes, at) ? bytes.getChar(at + HEADER + Short.BYTES) : 0;
    }
}
