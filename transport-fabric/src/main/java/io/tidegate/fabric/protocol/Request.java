package io.tidegate.fabric.protocol;

import io.tidegate.fabric.provider.Guard;
import io.tidegate.spi.Frames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * The payload of a REQUEST frame.
 *
 * @param length the length of the body
 * @param spans where the body lies at the sender
 * @param head the event's head, between its position and limit
 */
record Request(long id, long length, Guard guard, List<Span> spans, ByteBuffer head) {
    static final int TYPE = Frames.FIRST_TRANSPORT_TYPE;

    private static final int FIXED = 48;
    private static final int SPAN = 20;

    /** One exposed segment. */
    record Span(long address, long key, int length) {}

    ByteBuffer encode() {
        ByteBuffer out = ByteBuffer.allocate(FIXED + SPAN * spans.size() + head.remaining())
                .order(ByteOrder.LITTLE_ENDIAN);
        out.putLong(id).putLong(length);
        out.putLong(guard.address()).putLong(guard.key()).putLong(guard.value());
        out.putInt(spans.size()).putInt(head.remaining());
        for (Span span : spans) {
            out.putLong(span.address()).putLong(span.key()).putInt(span.length());
        }
        return out.put(head.duplicate()).flip();
    }

    /** Reads and checks a payload. The head is a view of it. */
    static Request decode(ByteBuffer in) throws IOException {
        if (in.remaining() < FIXED) {
            throw new IOException("a REQUEST of only " + in.remaining() + " bytes");
        }
        long id = in.getLong();
        long length = in.getLong();
        Guard guard = new Guard(in.getLong(), in.getLong(), in.getLong());
        int count = in.getInt();
        int headLength = in.getInt();
        if (length <= 0
                || count < 0
                || count > Frames.SEGMENT_LIMIT
                || headLength < 0
                || headLength > Frames.HEAD_LIMIT
                || count * SPAN + headLength > in.remaining()) {
            throw new IOException("a REQUEST that claims " + length + " bytes in " + count + " segments and a head of "
                    + headLength + " bytes");
        }
        List<Span> spans = decodeSpans(in, count, length);
        ByteBuffer head = in.slice(in.position(), headLength).order(ByteOrder.LITTLE_ENDIAN);
        return new Request(id, length, guard, spans, head);
    }

    private static List<Span> decodeSpans(ByteBuffer in, int count, long length) throws IOException {
        List<Span> spans = new ArrayList<>(count);
        long total = 0;
        for (int i = 0; i < count; i++) {
            Span span = new Span(in.getLong(), in.getLong(), in.getInt());
            if (span.length() <= 0) {
                throw new IOException("a REQUEST with a segment of " + span.length() + " bytes");
            }
            spans.add(span);
            total += span.length();
        }
        if (total != length) {
            throw new IOException("a REQUEST for " + length + " bytes whose segments hold " + total);
        }
        return spans;
    }
}
