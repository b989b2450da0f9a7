package io.tidegate.datagram.protocol;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The bytes that have come, put in order and without repeats. Its session's owner guards it. */
final class IncomingStream {
    /** Every acknowledgement lists all that is missing, so there may be only so much. */
    static final int MISSING_LIMIT = 16;

    /** The stream is whole up to here. */
    long whole;

    private final ByteRing ring = new ByteRing(4096);
    private final RangeSet early = new RangeSet();
    /** What the sender referred to, and the group never brought. */
    private final RangeSet missing = new RangeSet();

    private long read;

    void put(long offset, ByteBuffer source, int at, int length) throws ProtocolException {
        int old = admit(offset, length);
        ring.put(offset + old, source, at + old, length - old);
        arrived(offset + old, offset + length);
    }

    /** Fills a range from what a group has brought, and returns false if too much is missing to tell. */
    boolean copy(long offset, @Nullable GroupCache cache, long position, int length) throws ProtocolException {
        for (int done = admit(offset, length); done < length; ) {
            long from = position + done;
            int run = cache == null ? 0 : (int) Math.min(length - done, cache.present.endOfRun(from) - from);
            if (cache != null && run > 0) {
                ring.put(offset + done, cache.ring, from, run);
                arrived(offset + done, offset + done + run);
            } else if (missing.size() < MISSING_LIMIT) {
                run = (int) Math.min(
                        length - done, (cache == null ? Long.MAX_VALUE : cache.present.nextStart(from)) - from);
                missing.add(Math.max(whole, offset + done), offset + done + run);
            } else {
                return false;
            }
            done += run;
        }
        return true;
    }

    boolean hasHoles() {
        return !early.isEmpty() || !missing.isEmpty();
    }

    void shrinkIfIdle() {
        if (read == whole && !hasHoles()) {
            ring.shrinkIfIdle();
        }
    }

    /** Lists what is missing. A repair that comes in pieces may split a range, so the last one listed takes in any further. */
    void putMissing(ByteBuffer out) {
        long from = missing.isEmpty() ? Long.MAX_VALUE : missing.nextStart(0);
        for (int listed = 1; from != Long.MAX_VALUE; listed++) {
            long to = missing.endOfRun(from);
            while (listed == MISSING_LIMIT && missing.nextStart(to) != Long.MAX_VALUE) {
                to = missing.endOfRun(missing.nextStart(to));
            }
            Parts.putMissing(out, from, (int) (to - from));
            from = missing.nextStart(to);
        }
    }

    /** Moves what is whole into a buffer, as far as it fits, and returns the count. */
    int read(ByteBuffer target) {
        int length = (int) Math.min(target.remaining(), whole - read);
        ring.get(read, length, target);
        read += length;
        return length;
    }

    /** Makes room for a range, and returns how much of its start has been here before. */
    private int admit(long offset, int length) throws ProtocolException {
        if (offset + length > whole + Session.SPAN) {
            throw Parts.violation("bytes at " + offset + ", when the stream has only " + whole);
        }
        ring.cover(read, offset + length);
        return (int) Math.min(length, Math.max(0, whole - offset));
    }

    private void arrived(long from, long to) {
        if (from <= whole && to > whole) {
            whole = early.endOfRun(to);
            early.remove(0, whole);
            missing.remove(0, whole);
        } else if (from > whole) {
            early.add(from, to);
            missing.remove(from, to);
        }
    }
}
