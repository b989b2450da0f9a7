package io.tidegate.datagram.protocol;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The bytes that have been written, until the peer has them all. Its session's owner guards it. */
final class OutgoingStream {
    /** The peer has all before this offset. */
    long acknowledged;
    /** Nothing from this offset on has been sent. */
    long next;

    long written;

    private final ByteRing ring = new ByteRing(4096);
    private final RangeSet again = new RangeSet();
    /** What the peer has said that its group never brought. It says so until the repair arrives. */
    private final RangeSet repaired = new RangeSet();

    private final ArrayDeque<Shared> shared = new ArrayDeque<>();

    /** Bytes of the stream that are also those of a group, from a position in that. */
    private record Shared(long offset, int length, GroupMember member, long position) {}

    void write(ByteBuffer source, int at, int length) {
        ring.cover(acknowledged, written + length);
        ring.put(written, source, at, length);
        written += length;
    }

    /** Says that the last bytes written are a group's. */
    void share(int length, GroupMember member, long position) {
        shared.add(new Shared(written - length, length, member, position));
    }

    void acknowledge(long offset) throws ProtocolException {
        if (offset > next) {
            throw Parts.violation("an acknowledgement of " + offset + " bytes, of " + next);
        }
        acknowledged = Math.max(acknowledged, offset);
        again.remove(0, acknowledged);
        repaired.remove(0, acknowledged);
    }

    void shrinkIfIdle() {
        if (acknowledged == written) {
            ring.shrinkIfIdle();
        }
    }

    void sendAgain(long from, long to) {
        again.add(Math.max(from, acknowledged), to);
    }

    /** Returns whether a range that the peer lacks is news. */
    boolean repair(long offset, int length) throws ProtocolException {
        if (length <= 0 || offset + length > next) {
            throw Parts.violation("a request for " + length + " bytes at " + offset + ", of " + next);
        }
        long from = repaired.endOfRun(Math.max(offset, acknowledged));
        sendAgain(from, offset + length);
        repaired.add(from, offset + length);
        return from < offset + length;
    }

    boolean owesRepeats() {
        return !again.isEmpty();
    }

    /** Returns where the next packet's bytes begin. */
    long nextOffset() {
        return owesRepeats() ? again.nextStart(0) : next;
    }

    /** Returns how many bytes the peer has room for that have never been sent. */
    long sendable() {
        return Math.min(written, acknowledged + Session.SPAN) - next;
    }

    boolean hasShared() {
        return !shared.isEmpty();
    }

    /** Puts the next bytes into a packet, and returns how many of the stream it stands for. None may be ready, while a group waits. */
    int fill(ByteBuffer out, int most, long now) {
        long from = nextOffset();
        if (owesRepeats()) {
            int length = (int) Math.min(again.endOfRun(from) - from, out.remaining() - Parts.DATA_BYTES);
            Parts.putData(out, ring, from, length);
            again.remove(from, from + length);
            return length;
        }
        long end = from + Math.min(most, sendable());
        GroupMember unflushed = null;
        for (boolean goesOn = true; goesOn && next < end && out.remaining() > Parts.COPY_BYTES; ) {
            Shared run = shared.peek();
            if (run == null || next < run.offset) {
                putData(out, run == null ? end : Math.min(end, run.offset));
                continue;
            }
            unflushed = flushUnless(unflushed, run.member);
            goesOn = putShared(out, run, Math.min(end, run.offset + run.length), now);
            if (next == run.offset + run.length) {
                shared.remove();
            }
        }
        flushUnless(unflushed, null);
        return (int) (next - from);
    }

    private boolean putShared(ByteBuffer out, Shared run, long end, long now) {
        long position = run.position + next - run.offset;
        int length = run.member.multicast(ring, next, position, (int) (end - next), now);
        if (length == GroupMember.UNICAST) {
            putData(out, end);
        } else if (length > 0) {
            Parts.putCopy(out, run.member.id, position, length);
            next += length;
        }
        return length != 0;
    }

    private void putData(ByteBuffer out, long end) {
        int length = (int) Math.min(end - next, out.remaining() - Parts.DATA_BYTES);
        Parts.putData(out, ring, next, length);
        next += length;
    }

    /** A group's bytes must leave before the packet that refers to them. */
    private static @Nullable GroupMember flushUnless(@Nullable GroupMember unflushed, @Nullable GroupMember following) {
        if (unflushed != null && !unflushed.equals(following)) {
            unflushed.flush();
        }
        return following;
    }
}
