package io.tidegate.evpath.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tidegate.attr.Units;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;

/**
 * Cuts one direction of a connection into frames, and keeps the formats that it announces. Its buffer grows only as
 * bytes arrive, so a length that lies costs nothing. It belongs to the thread that reads.
 */
public final class FrameReader {
    /** In place of a stone: a CM message. */
    public static final long MESSAGE = -1;

    private static final int BUFFER = 16 << 10;
    private static final int DESCRIPTION_LIMIT = 256 << 10;
    private static final int FORMATS_LIMIT = 4096;
    private static final int DESCRIPTIONS_LIMIT = 1 << 20;

    /** The JDK reads into the heap through a direct buffer of the same size, which it then keeps. */
    private static final int READ_LIMIT = 256 << 10;

    /** What the frames say. The buffers are lent for the call. */
    public interface Events {
        void handshake(int manager, boolean answer) throws IOException;

        /** The description is its bytes, as ISO 8859-1, so that it can be a key. */
        void record(long stone, String description, ByteBuffer attributes, ByteBuffer data) throws IOException;

        /** A record cannot be used, though the connection still can. */
        void unusable(String why) throws IOException;
    }

    private final long limit;
    private final Events events;
    private final Map<String, String> formats = new HashMap<>();
    private long describedBytes;
    private ByteBuffer buffer = ByteBuffer.allocate(BUFFER).limit(0);
    private long skipping;
    private long wanted;
    private boolean greeted;

    /** Records of more than {@code limit} bytes are reported and skipped. A caller's bytes start with a prefix. */
    public FrameReader(boolean fromCaller, long limit, Events events) {
        this.limit = Math.min(limit, Frames.LIMIT);
        this.events = events;
        this.skipping = fromCaller ? Frames.PREFIX : 0;
    }

    /** Returns room for more bytes, once {@link #next} has returned false. Call {@link #filled} afterwards. */
    public ByteBuffer room() {
        int held = buffer.remaining();
        if (held == buffer.capacity()) {
            buffer = ByteBuffer.allocate((int) Math.min(wanted, 4L * held))
                    .put(buffer)
                    .flip();
        } else if (buffer.position() > 0) {
            buffer.compact().flip();
        }
        return ByteBuffer.wrap(buffer.array(), held, Math.min(READ_LIMIT, buffer.capacity() - held));
    }

    public void filled(int bytes) {
        buffer.limit(buffer.limit() + bytes);
    }

    /** Returns the length of the frame that is under way, if that needs more than the usual buffer; otherwise 0. */
    public long claim() {
        return wanted > BUFFER ? wanted : 0;
    }

    public boolean isGreeted() {
        return greeted;
    }

    /** Returns whether the connection could end here with nothing cut off. */
    public boolean isBetweenFrames() {
        return !buffer.hasRemaining() && skipping == 0;
    }

    /**
     * Takes one frame, and returns false if it needs more bytes.
     *
     * @throws ProtocolException if the frames that follow cannot be found or read
     */
    public boolean next() throws IOException {
        int skipped = (int) Math.min(skipping, buffer.remaining());
        buffer.position(buffer.position() + skipped);
        skipping -= skipped;
        if (buffer.remaining() < Integer.BYTES) {
            return false;
        }
        ByteBuffer frame = buffer.slice();
        // The checksum, at either end of the magic, can be any byte, but the kind beside it is never an M.
        frame.order(frame.get(2) == 'M' || frame.get(0) == 'O' ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
        int magic = frame.getInt(0);
        char kind = magic == Frames.FORMAT ? 'F' : (char) (magic >> 8 & 0xff);
        int header = headerBytes(magic, kind);
        if (frame.limit() < header) {
            return false;
        }
        long length = length(frame, kind, header);
        if (kind == 'P' || (length > limit && kind != 'F' && kind != 'H')) {
            skipping = length;
            if (kind != 'P') {
                events.unusable("its " + length + " bytes are over the limit of " + Units.formatSize(limit)
                        + " (memory.receive, and at most 1 GiB)");
            }
            return true;
        }
        wanted = length;
        if (frame.limit() < length) {
            return false;
        }
        wanted = 0;
        buffer = buffer.capacity() > BUFFER
                ? ByteBuffer.allocate(BUFFER).limit(0)
                : buffer.position(buffer.position() + (int) length);
        take(frame.limit((int) length), kind, header);
        return true;
    }

    private int headerBytes(int magic, char kind) throws ProtocolException {
        int bytes = magic == Frames.FORMAT
                ? Frames.FORMAT_HEADER
                : (magic & 0xffff0000) != Frames.CM
                        ? 0
                        : switch (kind) {
                            case 'D' -> 8;
                            case 'P' -> 12;
                            case 'L', 'A', 'B' -> 16;
                            case 'H' -> Frames.HANDSHAKE_BYTES;
                            default -> 0;
                        };
        if (!greeted && (bytes == 0 || kind != 'H')) {
            throw new ProtocolException("it did not open with EVPath's handshake");
        } else if (bytes == 0) {
            throw new ProtocolException(
                    "a frame starts with 0x" + HexFormat.of().toHexDigits(magic) + ", which is no kind of EVPath's");
        }
        return bytes;
    }

    private static long length(ByteBuffer frame, char kind, int header) throws ProtocolException {
        long length = switch (kind) {
            case 'H' -> word(frame, 1) & 0xffffff;
            case 'F' -> header + word(frame, 4) + word(frame, 5);
            case 'P' -> (word(frame, 1) & 0xffffff) << 32 | word(frame, 2);
            case 'A' -> header + word(frame, 2) + attributeBytes(frame, kind);
            case 'B' ->
                header + (Math.min(word(frame, 1), 1 << 30) << 32 | word(frame, 2)) + attributeBytes(frame, kind);
            default -> header + word(frame, 1) + attributeBytes(frame, kind);
        };
        if (length < header || (kind == 'H' && length > BUFFER) || (kind == 'F' && length > DESCRIPTION_LIMIT)) {
            throw new ProtocolException((kind == 'F' ? "a format" : "a frame") + " claims " + length + " bytes");
        }
        return length;
    }

    private static long attributeBytes(ByteBuffer frame, char kind) {
        return kind == 'D' ? 0 : word(frame, kind == 'L' ? 2 : 3);
    }

    private static long word(ByteBuffer frame, int index) {
        return Integer.toUnsignedLong(frame.getInt(index * Integer.BYTES));
    }

    private void take(ByteBuffer frame, char kind, int header) throws IOException {
        if (kind == 'H') {
            greeted = true;
            events.handshake(frame.getInt(12) & ~Frames.ANSWER, frame.getInt(12) < 0);
        } else if (kind != 'F') {
            record(frame, kind, header);
        } else if (word(frame, 2) == Frames.FORMAT_ANNOUNCEMENT || word(frame, 2) == Frames.FORMAT_REPLY) {
            int idBytes = (int) word(frame, 4);
            String id = text(frame, header, idBytes);
            if (formats.putIfAbsent(id, text(frame, header + idBytes, (int) word(frame, 5))) == null) {
                describedBytes += frame.limit();
            }
            if (formats.size() > FORMATS_LIMIT || describedBytes > DESCRIPTIONS_LIMIT) {
                throw new ProtocolException("it announced over " + FORMATS_LIMIT + " formats, or over "
                        + Units.formatSize(DESCRIPTIONS_LIMIT) + " of them");
            }
        }
    }

    private void record(ByteBuffer frame, char kind, int header) throws IOException {
        int checksum = frame.getInt(0) & 0xff;
        int data = header + (int) attributeBytes(frame, kind);
        String description =
                frame.limit() - data < Frames.ID_BYTES ? null : formats.get(text(frame, data, Frames.ID_BYTES));
        if (checksum != 0 && checksum != Frames.checksum(frame)) {
            events.unusable("its checksum is wrong");
        } else if (description == null) {
            events.unusable("its format was never announced; run the sender with CMSelfFormats=1");
        } else {
            events.record(
                    kind == 'L' ? word(frame, 3) : MESSAGE,
                    description,
                    frame.slice(header, data - header),
                    frame.slice(data, frame.limit() - data));
        }
    }

    private static String text(ByteBuffer frame, int at, int length) {
        return new String(frame.array(), frame.arrayOffset() + at, length, ISO_8859_1);
    }
}
