package io.tidegate.datagram.protocol;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One publication's multicast, at its sender. Its members' streams hold the same runs of bytes. The first member that comes to a run sends
 * it to all, and then each only refers to it. What a subscriber has not heard is repaired on its own stream. Its monitor guards it and its
 * members.
 *
 * <p>It stays within the socket buffer and the cache of each lossless member, unless that has stalled. So it goes at their pace, and no lossy one slows it.
 */
public final class Group {
    /** How much of the group's stream a subscriber keeps. */
    static final int CACHE_BYTES = 4 << 20;

    /** A datagram's position in the stream, and the total of bytes that have been sent with it. */
    static final int HEAD_BYTES = 2 * Long.BYTES;

    static final long STALL_NANOS = 100_000_000;
    static final long DEAF_NANOS = 1_000_000_000;
    private static final long BEACON_NANOS = 10_000_000;

    private final PacketSink sink;
    private final Runnable onRoom;
    private final List<GroupMember> members = new ArrayList<>();
    private final RangeSet sent = new RangeSet();
    private int room = Integer.MAX_VALUE;
    private long end;
    private long total;
    private @Nullable ByteBuffer open;
    private int totalAt;
    private long beaconAt = -BEACON_NANOS;
    private boolean waits;

    /** @param onRoom asks for {@link #tick} and each member's {@link Session#transmit}, and calls neither */
    public Group(PacketSink sink, Runnable onRoom) {
        this.sink = sink;
        this.onRoom = onRoom;
    }

    /**
     * Adds a member, which gets its bytes by unicast until it has heard the group.
     *
     * @param body the most that a packet to it holds
     * @param buffer the most that its socket holds
     * @param onDeaf is told, under this monitor, each time that it falls back on unicast
     */
    public synchronized GroupMember join(int id, boolean lossless, int body, int buffer, Runnable onDeaf, long now) {
        room = Math.min(room, body - HEAD_BYTES);
        var member = new GroupMember(this, id, lossless ? Math.min(buffer, CACHE_BYTES / 4) : 0, onDeaf, now);
        members.add(member);
        return member;
    }

    /** {@return whether it has members left} */
    public synchronized boolean leave(GroupMember member) {
        members.remove(member);
        member.hears = false;
        wakeWaiters();
        return !members.isEmpty();
    }

    /** Sends an empty datagram while a member may have missed the last, and returns when to call again. */
    public synchronized long tick(long now) {
        long pause = waits ? BEACON_NANOS : Long.MAX_VALUE;
        for (GroupMember member : members) {
            if (!member.hears || member.total < total) {
                member.judge(now);
                pause = Math.min(pause, member.isDeaf ? DEAF_NANOS : BEACON_NANOS);
            }
        }
        if (pause == Long.MAX_VALUE) {
            return pause;
        } else if (now - beaconAt >= pause) {
            flush();
            sink.begin().putLong(end).putLong(total);
            sink.send();
            beaconAt = now;
            wakeWaiters();
        }
        return beaconAt + pause;
    }

    synchronized int multicast(GroupMember member, ByteRing stream, long offset, long position, int length, long now) {
        if (position > member.reached) {
            member.reached = position;
            member.reachedAt = now;
            if (position < end) {
                wakeWaiters();
            }
        }
        if (!member.hears || position < Math.max(member.firstPosition, end - CACHE_BYTES / 2)) {
            return GroupMember.UNICAST;
        } else if (position < end) {
            long known = sent.endOfRun(position) - position;
            return known == 0 ? GroupMember.UNICAST : (int) Math.min(known, length);
        }
        for (GroupMember other : members) {
            if (other.holdsBack(total, end, now)) {
                if (!waits) {
                    waits = true;
                    onRoom.run();
                } // So that the next tick is set.
                return 0;
            }
        }
        for (GroupMember other : members) {
            other.movedAt = other.total == total ? now : other.movedAt;
            other.reachedAt = end - other.reached < CACHE_BYTES / 8 ? now : other.reachedAt;
        }
        append(stream, offset, position, length);
        return length;
    }

    synchronized void flush() {
        if (open != null) {
            open.putLong(totalAt, total);
            open = null;
            sink.send();
        }
    }

    synchronized void heard(GroupMember member, long heard, long now) {
        if (members.contains(member) && heard <= total && (!member.hears || heard > member.total)) {
            member.firstPosition = member.hears ? member.firstPosition : end;
            member.hears = true;
            member.isDeaf = false;
            member.total = heard;
            member.movedAt = now;
            wakeWaiters();
        }
    }

    private void append(ByteRing stream, long offset, long position, int length) {
        if (position != end) {
            flush();
        }
        for (int done = 0; done < length; ) {
            ByteBuffer out = open;
            if (out == null) {
                out = sink.begin();
                out.limit(out.position() + Math.min(out.remaining(), HEAD_BYTES + room));
                totalAt = out.putLong(position + done).position();
                open = out.putLong(0);
            }
            int piece = Math.min(length - done, out.remaining());
            stream.get(offset + done, piece, out);
            done += piece;
            total += piece;
            if (!out.hasRemaining()) {
                flush();
            }
        }
        end = position + length;
        sent.add(position, end);
        sent.remove(0, end - CACHE_BYTES);
    }

    private void wakeWaiters() {
        if (waits) {
            waits = false;
            onRoom.run();
        }
    }
}
