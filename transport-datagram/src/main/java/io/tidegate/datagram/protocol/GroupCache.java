package io.tidegate.datagram.protocol;

import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** What a subscriber has lately heard of a {@link Group}. Its session's owner guards it. */
public final class GroupCache {
    private static final int REPORT_BYTES = 32 << 10;

    final int member;
    final ByteRing ring = new ByteRing(Group.CACHE_BYTES);
    final RangeSet present = new RangeSet();
    long total;

    private long end;
    private long reported = -REPORT_BYTES;

    public GroupCache(int member) {
        this.member = member;
    }

    /** Takes the body of an authentic datagram, and returns whether its sender should now be told. */
    public boolean receive(ByteBuffer body) throws ProtocolException {
        if (body.remaining() < Group.HEAD_BYTES) {
            throw Parts.violation("a multicast of " + body.remaining() + " bytes");
        }
        long position = Parts.offset(body);
        total = Math.max(total, Parts.offset(body));
        int length = body.remaining();
        end = Math.max(end, position + length);
        if (position >= end - Group.CACHE_BYTES) {

            ring.put(position, body, body.position(), length);
            present.add(position, position + length);
            present.remove(0, end - Group.CACHE_BYTES);
        }
        boolean due = length == 0 || total - reported >= REPORT_BYTES;
        reported = due ? total : reported;
        return due;
    }
}
