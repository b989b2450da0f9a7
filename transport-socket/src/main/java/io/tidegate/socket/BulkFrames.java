package io.tidegate.socket;

import io.tidegate.spi.Frames;
import io.tidegate.spi.LinkHost;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Writes and reads the frames that move large events. docs/wire-socket.md describes them. */
final class BulkFrames {
    /** The bytes of a DATA frame before those of the body: header, id and offset. */
    static final int DATA_PREFIX = 24;

    private static final int ANNOUNCE = Frames.FIRST_TRANSPORT_TYPE;
    private static final int GRANT = ANNOUNCE + 1;
    private static final int DATA = ANNOUNCE + 2;
    private static final int RESPONSE = ANNOUNCE + 3;
    private static final int CANCEL = ANNOUNCE + 4;
    private static final int REFUSE = ANNOUNCE + 5;

    /** The flag of a RESPONSE that holds the reason of a failure. */
    private static final int FAILED = 1;

    private static final int LONGEST_REASON = 1024;

    // Where a frame's words are. Every frame has the id; what follows depends on its type.
    private static final int ID = Frames.HEADER;
    private static final int SECOND = ID + Long.BYTES;
    private static final int THIRD = SECOND + Long.BYTES;

    private BulkFrames() {}

    /** {@return the id of a table's entry} The generation tells it from earlier entries at that index. */
    static long id(int index, int generation) {
        return (long) generation << 32 | index;
    }

    static long indexOf(long id) {
        return id & 0xFFFF_FFFFL;
    }

    static void sendAnnounce(LinkHost host, long id, long length, ByteBuffer head) {
        send(
                host,
                ANNOUNCE,
                0,
                payload(id, Long.BYTES + head.remaining()).putLong(length).put(head.duplicate()));
    }

    static void sendGrant(LinkHost host, long id, long offset, long length) {
        send(host, GRANT, 0, payload(id, 2 * Long.BYTES).putLong(offset).putLong(length));
    }

    static void sendResponse(LinkHost host, long id, @Nullable String failure) {
        if (failure == null) {
            send(host, RESPONSE, 0, payload(id, 0));
        } else {
            byte[] reason = failure.getBytes(StandardCharsets.UTF_8);
            int length = Math.min(reason.length, LONGEST_REASON);
            send(host, RESPONSE, FAILED, payload(id, length).put(reason, 0, length));
        }
    }

    static void sendCancel(LinkHost host, long id) {
        send(host, CANCEL, 0, payload(id, 0));
    }

    static void sendRefuse(LinkHost host, long id) {
        send(host, REFUSE, 0, payload(id, 0));
    }

    /** Fills a little-endian buffer with the start of a DATA frame that carries {@code bytes} of a body. */
    static void putDataPrefix(ByteBuffer prefix, long id, long offset, int bytes) {
        prefix.clear()
                .putLong(Frames.header(DATA_PREFIX + bytes, DATA, Frames.CRITICAL, 0))
                .putLong(id)
                .putLong(offset)
                .flip();
    }

    static boolean isData(long header) {
        return Frames.type(header) == DATA;
    }

    /** Reads the prefix of the DATA frame at {@code at}, and returns the pull that the rest belongs to. */
    static Pulls.Incoming readDataPrefix(ByteBuffer frames, int at, Pulls pulls) throws ProtocolException {
        long header = frames.getLong(at);
        requireLength(header, DATA_PREFIX + 1, Integer.MAX_VALUE);
        return pulls.onData(frames.getLong(at + ID), frames.getLong(at + SECOND), Frames.length(header) - DATA_PREFIX);
    }

    /** Reads the whole frame at {@code at}, of any of the transport's types but DATA. */
    static void read(ByteBuffer frames, int at, Offers offers, Pulls pulls) throws ProtocolException {
        long header = frames.getLong(at);
        int end = at + Frames.length(header);
        switch (Frames.type(header)) {
            case ANNOUNCE -> {
                requireLength(header, THIRD, THIRD + Frames.HEAD_LIMIT);
                pulls.onAnnounce(frames.getLong(at + ID), frames.getLong(at + SECOND), frames, at + THIRD, end);
            }
            case GRANT -> {
                requireLength(header, THIRD + Long.BYTES, Frames.CONTROL_LIMIT);
                offers.onGrant(frames.getLong(at + ID), frames.getLong(at + SECOND), frames.getLong(at + THIRD));
            }
            case RESPONSE -> {
                requireLength(header, SECOND, SECOND + LONGEST_REASON);
                boolean failed = (Frames.flags(header) & FAILED) != 0;
                offers.onResponse(frames.getLong(at + ID), failed ? text(frames, at + SECOND, end) : null);
            }
            case CANCEL -> {
                requireLength(header, SECOND, Frames.CONTROL_LIMIT);
                pulls.onCancel(frames.getLong(at + ID));
            }
            case REFUSE -> {
                requireLength(header, SECOND, Frames.CONTROL_LIMIT);
                offers.onRefuse(frames.getLong(at + ID));
            }
            default -> {
                if ((Frames.flags(header) & Frames.CRITICAL) != 0) {
                    throw new ProtocolException("The peer sent a critical frame of type " + Frames.type(header)
                            + ", which this version does not know. Upgrade this end");
                }
            }
        }
    }

    /** {@return the exception for a peer that sent {@code what}} */
    static ProtocolException violation(String what) {
        return new ProtocolException("The peer broke the socket protocol: it sent " + what);
    }

    private static void requireLength(long header, int least, int most) throws ProtocolException {
        int length = Frames.length(header);
        if (length < least || length > most) {
            throw violation("a frame of type " + Frames.type(header) + " with the impossible length " + length);
        }
    }

    /** The text ends up in logs and on terminals, so it loses its control characters. */
    private static String text(ByteBuffer frames, int from, int to) {
        return StandardCharsets.UTF_8
                .decode(frames.slice(from, to - from))
                .toString()
                .replaceAll("\\p{Cc}", " ");
    }

    private static ByteBuffer payload(long id, int more) {
        return ByteBuffer.allocate(Long.BYTES + more)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(id);
    }

    private static void send(LinkHost host, int type, int flags, ByteBuffer payload) {
        host.send(type, flags | Frames.CRITICAL, payload.flip());
    }
}
