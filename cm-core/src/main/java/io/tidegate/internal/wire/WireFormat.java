package io.tidegate.internal.wire;

import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.attr.Units;
import io.tidegate.internal.format.Buffers;
import io.tidegate.internal.format.Codecs;
import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A format with the id that this manager gives it on every connection. Immutable. */
public final class WireFormat {
    /** The most formats that a manager sends, and that a connection takes. */
    public static final int COUNT_LIMIT = 1 << 16;

    /** The most bytes of their descriptions. */
    public static final long BYTES_LIMIT = 64L << 20;

    public final int id;
    public final Format format;
    public final boolean holdsBlocks;
    private final byte[] description;

    WireFormat(int id, Format format) {
        this.id = id;
        this.format = format;
        this.holdsBlocks = Codecs.holdsBlocks(format);
        this.description = Codecs.toBytes(format);
    }

    int bytes() {
        return description.length;
    }

    /** Returns the payloads of its FORMAT frames: the id, the description's whole length, and the next piece of it. */
    public List<ByteBuffer> pieces() {
        int most = Frames.CONTROL_LIMIT - Frames.HEADER - 2 * Long.BYTES;
        List<ByteBuffer> pieces = new ArrayList<>();
        for (int from = 0; from < description.length; from += most) {
            int length = Math.min(most, description.length - from);
            pieces.add(ByteBuffer.allocate(2 * Long.BYTES + length)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putLong(id)
                    .putLong(description.length)
                    .put(description, from, length)
                    .flip());
        }
        return pieces;
    }

    /** The formats that a manager has sent. Thread-safe. */
    public static final class Own {
        private final Map<Format, WireFormat> byFormat = new HashMap<>();
        private final List<WireFormat> byId = new ArrayList<>();
        private long bytes;

        public synchronized WireFormat of(Format format) {
            WireFormat known = byFormat.get(format);
            if (known == null) {
                known = new WireFormat(byId.size() + 1, format);
                if (known.id > COUNT_LIMIT || bytes + known.bytes() > BYTES_LIMIT) {
                    throw new FormatException("this manager has sent " + byId.size()
                            + " different formats, described in " + Units.formatSize(bytes)
                            + ", and can take no more; keep varying names in a map's keys");
                }
                bytes += known.bytes();
                byFormat.put(format, known);
                byId.add(known);
            }
            return known;
        }

        public synchronized WireFormat get(int id) {
            return byId.get(id - 1);
        }
    }

    /** The formats that a peer has sent on one connection. The loop adds them, and any thread may look them up. */
    public static final class Received {
        private static final int DESCRIPTION_LIMIT = 1 << 20;

        private final Map<Integer, Format> byId = new ConcurrentHashMap<>();
        private @Nullable ByteBuffer partial;
        private long bytes;

        public void add(Frame frame) {
            long id = frame.number(0);
            long length = frame.number(1);
            ByteBuffer piece = frame.bytesAfter(2);
            ByteBuffer whole = partial != null ? partial : begin(id, length);
            if (length != whole.capacity() || piece.remaining() > whole.remaining()) {
                throw new ProtocolException("the pieces of format " + id + " do not add up to " + length + " bytes");
            }
            partial = whole.put(piece).hasRemaining() ? whole : null;
            if (partial == null && byId.putIfAbsent((int) id, Codecs.readFormat(whole, 0, whole.capacity())) != null) {
                throw new ProtocolException("format " + id + " was described twice");
            }
        }

        public Format get(int id) {
            Format format = byId.get(id);
            if (format == null) {
                throw new ProtocolException("format " + id + " was never described");
            }
            return format;
        }

        private ByteBuffer begin(long id, long length) {
            bytes += length;
            if (id < 1 || id > COUNT_LIMIT || length < 1 || length > DESCRIPTION_LIMIT || bytes > BYTES_LIMIT) {
                throw new ProtocolException("format " + id + ", of " + length + " bytes, is beyond the limits");
            }
            return Buffers.allocate((int) length);
        }
    }
}
