package io.tidegate.fabric.protocol;

import io.tidegate.fabric.provider.Guard;
import io.tidegate.spi.Frames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * The fabric's part of a REQUEST: the guard, and then the address, key and length of each segment of the body.
 *
 * @param spans where the body lies at the sender
 */
record BodyLocator(Guard guard, List<Span> spans) {
    private static final int GUARD = 24;
    private static final int SPAN = 20;

    /** One exposed segment. */
    record Span(long address, long key, int length) {}

    ByteBuffer encode() {
        ByteBuffer out = ByteBuffer.allocate(GUARD + SPAN * spans.size()).order(ByteOrder.LITTLE_ENDIAN);
        out.putLong(guard.address()).putLong(guard.key()).putLong(guard.value());
        for (Span span : spans) {
            out.putLong(span.address()).putLong(span.key()).putInt(span.length());
        }
        return out.flip();
    }

    /** Reads and checks the locator of a body of this length. */
    static BodyLocator decode(ByteBuffer in, long length) throws IOException {
        int count = (in.remaining() - GUARD) / SPAN;
        if (count < 1 || count > Frames.SEGMENT_LIMIT || in.remaining() != GUARD + count * SPAN) {
            throw new IOException("it sent a REQUEST with a locator of " + in.remaining() + " bytes");
        }
        Guard guard = new Guard(in.getLong(), in.getLong(), in.getLong());
        List<Span> spans = new ArrayList<>(count);
        long total = 0;
        for (int i = 0; i < count; i++) {
            Span span = new Span(in.getLong(), in.getLong(), in.getInt());
            if (span.length() <= 0) {
                throw new IOException("it sent a REQUEST with a segment of " + span.length() + " bytes");
            }
            spans.add(span);
            total += span.length();
        }
        if (total != length) {
            throw new IOException("it sent a REQUEST for " + length + " bytes whose segments hold " + total);
        }
        return new BodyLocator(guard, spans);
    }
}
