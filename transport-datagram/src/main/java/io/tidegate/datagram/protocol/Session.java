package io.tidegate.datagram.protocol;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * One end of a reliable stream in each direction. Its owner guards it, and gives it the time in nanoseconds, from 0. After anything that
 * it is told, {@link #transmit} is due.
 */
public final class Session {
    /** The most of a stream that may be on its way, and so the most that a receiver keeps to restore the order. */
    public static final int SPAN = 4 << 20;

    /** The least room in a packet, with which an acknowledgement and some data always fit. */
    public static final int SMALLEST_BODY = 480;

    /** The most of the stream that a packet stands for, where its parts refer to a group's bytes. */
    private static final int LONGEST_REFERENCE = 60_000;

    private static final int REPORTS_PER_PACKET = 8;

    private final PacketSink sink;
    private final int packet;
    private final OutgoingStream outgoing = new OutgoingStream();
    private final IncomingStream incoming = new IncomingStream();
    private final ReceivedPackets received = new ReceivedPackets();
    private final SentPackets sent;
    private final Map<Integer, GroupMember> members = new HashMap<>();
    private final Map<Integer, GroupCache> caches = new HashMap<>();
    private final ArrayDeque<GroupCache> unreported = new ArrayDeque<>();
    private final Arrival arrival = new Arrival();
    /** Bytes before this offset go even in a packet that is not full. */
    private long urgentUpTo;

    private long sinceAsking;
    private long pacedUntil = Long.MAX_VALUE;

    /** @param peersBuffer how many bytes the peer's socket holds while nobody reads it */
    public Session(PacketSink sink, int peersBuffer) {
        this.sink = sink;
        packet = sink.begin().remaining() - Parts.AT_BYTES - Parts.DATA_BYTES - Parts.ASK_BYTES;
        sent = new SentPackets(outgoing, packet, peersBuffer);
    }

    /** Takes bytes to send. Its caller keeps {@link #unsent} within bounds. */
    public void write(ByteBuffer source, int at, int length) {
        outgoing.write(source, at, length);
    }

    /** Says that the last bytes written are those of a group, from a position in its stream. */
    public void share(int length, GroupMember member, long position) {
        outgoing.share(length, member, position);
    }

    /** What has been written should not wait for more. */
    public void push() {
        urgentUpTo = outgoing.written;
    }

    public long unsent() {
        return outgoing.written - outgoing.next;
    }

    public boolean hasFullPacket() {
        return unsent() >= (outgoing.hasShared() ? LONGEST_REFERENCE / 2 : packet);
    }

    /** {@return whether the peer has yet to acknowledge something that was sent} */
    public boolean awaitsAnswer() {
        return outgoing.acknowledged < outgoing.next;
    }

    /** {@return how much of the stream the peer has whole} */
    public long progress() {
        return outgoing.acknowledged;
    }

    /** Moves the bytes that have come in order into a buffer, as far as they fit, and returns the count. Call it after each packet. */
    public int read(ByteBuffer target) {
        return incoming.read(target);
    }

    /** Takes the body of an authentic packet. */
    public void receive(long number, ByteBuffer body, long now) throws ProtocolException {
        // One that is too old to tell from a repeat may still fill a hole, and can do no harm.
        boolean repeat = received.isRepeat(number);
        arrival.begin(now);
        Parts.read(body, arrival);
        if (arrival.whole && !repeat) {
            received.add(number, now);
        }
        if (arrival.wantsAnswer) {
            received.owe(arrival.asks || incoming.hasHoles(), now);
        }
    }

    /** Sends all that is due and allowed. */
    public void transmit(long now) {
        boolean asks = sent.timeOut(now);
        pacedUntil = Long.MAX_VALUE;
        while (mayCarryData(now) && sendPacket(true, asks, now)) {
            asks = false;
        }
        if (asks || now >= received.dueAt()) {
            sendPacket(false, asks, now);
        }
    }

    /** {@return when {@link #transmit} is due by time alone, or the largest long} */
    public long dueAt() {
        return Math.min(pacedUntil, Math.min(sent.dueAt(), received.dueAt()));
    }

    /** Gives back the memory that a burst or a stall took, in each direction that has had little use since the last call. */
    public void shrinkIfIdle() {
        outgoing.shrinkIfIdle();
        incoming.shrinkIfIdle();
    }

    // Groups.

    public Set<Integer> members() {
        return members.keySet();
    }

    public void add(GroupMember member) {
        members.put(member.id, member);
    }

    public void remove(GroupMember member) {
        members.remove(member.id);
    }

    public void add(GroupCache cache) {
        caches.put(cache.member, cache);
    }

    public void remove(GroupCache cache) {
        caches.remove(cache.member);
        unreported.remove(cache);
    }

    /** Tells the peer how much a cache has heard, with the next {@link #transmit}. */
    public void report(GroupCache cache, long now) {
        if (!unreported.contains(cache)) {
            unreported.add(cache);
        }
        received.owe(true, now);
    }

    private boolean mayCarryData(long now) {
        boolean ready =
                outgoing.owesRepeats() || (outgoing.sendable() > 0 && (outgoing.next < urgentUpTo || hasFullPacket()));
        if (!ready || sent.bytesInFlight >= sent.window.bytes()) {
            return false;
        }
        pacedUntil = now < sent.window.nextSendAt() ? sent.window.nextSendAt() : Long.MAX_VALUE;
        return pacedUntil == Long.MAX_VALUE;
    }

    /** Returns whether it carried data. */
    private boolean sendPacket(boolean withData, boolean mustAsk, long now) {
        ByteBuffer out = sink.begin();
        boolean answers = answer(out, now);
        long offset = outgoing.nextOffset();
        long window = sent.window.bytes();
        boolean repeats = withData && outgoing.owesRepeats();
        int length = 0;
        if (withData) {
            Parts.putAt(out, offset);
            out.limit(out.limit() - Parts.ASK_BYTES);
            length = outgoing.fill(out, (int) Math.min(LONGEST_REFERENCE, Math.max(packet, window / 2)), now);
            out.limit(out.limit() + Parts.ASK_BYTES);
        }
        sinceAsking += length;
        boolean asks = (mustAsk && (length > 0 || !withData))
                || repeats
                || (length > 0 && (4 * sinceAsking >= window || sent.bytesInFlight + length >= window));
        if (asks) {
            sinceAsking = 0;
            Parts.putAsk(out);
        }
        if (length > 0 || asks) {
            sent.add(sink.send(), offset, length, asks, now);
        } else if (answers) {
            sink.send();
        }
        return length > 0;
    }

    private boolean answer(ByteBuffer out, long now) {
        if (!received.answer(out, incoming.whole, now)) {
            return false;
        }
        incoming.putMissing(out);
        for (int i = 0; i < REPORTS_PER_PACKET && !unreported.isEmpty(); i++) {
            GroupCache cache = unreported.remove();
            Parts.putHeard(out, cache.member, cache.total);
        }
        if (!unreported.isEmpty()) {
            received.owe(true, now);
        }
        return true;
    }

    /** What one packet has brought. */
    private final class Arrival implements Parts.Reader {
        long now;
        boolean wantsAnswer;
        boolean asks;
        /** Unless it is, the packet is not acknowledged, and so its bytes come again. */
        boolean whole;

        void begin(long time) {
            now = time;
            wantsAnswer = false;
            asks = false;
            whole = true;
        }

        @Override
        public void acknowledged(Parts.Acknowledgement ack) throws ProtocolException {
            outgoing.acknowledge(ack.offset());
            sent.acknowledged(ack, now);
        }

        @Override
        public void data(long offset, ByteBuffer body, int at, int length) throws ProtocolException {
            wantsAnswer = true;
            incoming.put(offset, body, at, length);
        }

        @Override
        public void copy(long offset, int member, long position, int length) throws ProtocolException {
            wantsAnswer = true;
            whole &= incoming.copy(offset, caches.get(member), position, length);
        }

        @Override
        public void missing(long offset, int length) throws ProtocolException {
            if (outgoing.repair(offset, length)) {
                sent.window.lost(now - sent.trip.smoothed, now);
            }
        }

        @Override
        public void heard(int id, long total) {
            GroupMember member = members.get(id);
            if (member != null) {
                member.heard(total, now);
            }
        }

        @Override
        public void asked() {
            wantsAnswer = true;
            asks = true;
        }
    }
}
