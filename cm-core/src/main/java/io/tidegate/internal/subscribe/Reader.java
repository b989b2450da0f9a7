package io.tidegate.internal.subscribe;

import io.tidegate.Block;
import io.tidegate.EventInfo;
import io.tidegate.FormatException;
import io.tidegate.HandlerException;
import io.tidegate.Peer;
import io.tidegate.PeerLostException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.codec.Decoder;
import io.tidegate.internal.loop.Handles;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.text.Text;
import io.tidegate.internal.wire.EventFrame;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.ProtocolException;
import io.tidegate.spi.Frames;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a subscription's frames and turns them into events, and describes the event in hand. It belongs to the
 * subscription's consumer.
 */
final class Reader implements EventInfo {
    /** What {@link #take} returns for a frame that gave no event: an end, a loss or a failure. */
    static final Object NO_EVENT = new Object();

    private static final VarHandle IN_HAND = Handles.find(MethodHandles.lookup(), "inHand", boolean.class);
    private static final VarHandle LEASE = Handles.find(MethodHandles.lookup(), "lease", Lease.class);
    private static final int EVENTS_PER_TURN = 256;

    private final Inbox inbox;
    private final Outcomes outcomes;
    private final Reservations reservations;
    private volatile @Nullable Lease lease;
    private int leftInTurn;

    /** The sum of all gaps that events have told of. Any thread may read it. */
    final AtomicLong missedInAll = new AtomicLong();

    private @Nullable Cursor from;
    private long sequence;
    private long missed;
    private boolean redelivered;
    private boolean restarted;
    private AttrList attributes = AttrList.empty();
    private boolean inHand;

    /**
     * The decoder of the last event, if that was plain and told of no gap, restart or redelivery. A next one from the
     * same channel and with the same layout then differs only in its sequence.
     */
    private @Nullable Decoder<?> routine;

    private long routineLayout;

    /** The blocks of the event in hand, and how much of them was reserved for a pull. */
    private record Lease(InChannel channel, long reserved, List<PooledBlock> blocks) {}

    Reader(Inbox inbox, Outcomes outcomes, Reservations reservations) {
        this.inbox = inbox;
        this.outcomes = outcomes;
        this.reservations = reservations;
    }

    /** Returns the next event, or {@link #NO_EVENT}; or null once the inbox is idle. {@link #settle} follows an event. */
    @Nullable
    Object take() {
        Cursor cursor = inbox.current;
        long header = cursor == null || --leftInTurn < 0 ? 0 : cursor.peek();
        while (cursor == null || header == 0) {
            leftInTurn = EVENTS_PER_TURN;
            cursor = inbox.nextTurn();
            if (cursor == null) {
                return null;
            }
            header = cursor.peek();
        }
        int at = cursor.queue.position();
        cursor.queue.remove(header);
        int type = Frames.type(header);
        if (type == FrameType.EVENT || type == FrameType.PULLED) {
            return read(cursor, cursor.queue.buffer(), at, header);
        }
        routine = null;
        if (type == FrameType.GAP) {
            cursor.trail.dropped(cursor.queue.buffer().getLong(at + Frames.HEADER));
        } else if (type == InChannel.LOST) {
            lost(cursor, Request.Ending.LOST, cursor.lossReason);
        } else {
            end(cursor, Frames.flags(header), cursor.queue.buffer().getLong(at + Frames.HEADER));
        }
        return NO_EVENT;
    }

    /** Decodes one frame, which then is the event in hand. A failure is reported, and gives {@link #NO_EVENT}. */
    Object read(Cursor cursor, ByteBuffer frames, int at, long header) {
        sequence = EventFrame.sequence(frames, at);
        Decoder<?> decoder = routine;
        if (decoder == null
                || cursor != from
                || !EventFrame.isFirstSending(header)
                || EventFrame.layout(frames, at) != routineLayout) {
            return readAny(cursor, frames, at, header);
        }
        cursor.receipts.dequeued(Frames.padded(Frames.length(header)));
        try {
            Object event = decoder.decode(frames, at + EventFrame.FIXED, at + Frames.length(header), List.of());
            cursor.trail.last = Math.max(cursor.trail.last, sequence);
            IN_HAND.setRelease(this, true);
            return event;
        } catch (RuntimeException | Error e) {
            return unreadable(cursor, e);
        }
    }

    private Object readAny(Cursor cursor, ByteBuffer frames, int at, long header) {
        from = cursor;
        routine = null;
        cursor.receipts.dequeued(EventFrame.cost(header));
        long layout = EventFrame.layout(frames, at);
        Decoder<?> decoder = null;
        Object event;
        try {
            if (Frames.type(header) == FrameType.EVENT && EventFrame.isPlain(layout)) {
                attributes = AttrList.empty();
                decoder = cursor.decoder(EventFrame.format(layout));
                event = decoder.decode(frames, at + EventFrame.FIXED, at + Frames.length(header), List.of());
            } else {
                event = readWithParts(cursor, frames, at, header);
            }
        } catch (RuntimeException | Error e) {
            return unreadable(cursor, e);
        }
        if (event == NO_EVENT || !hold(cursor.trail, header)) {
            return NO_EVENT;
        }
        if (missed == 0 && !restarted && !redelivered) {
            routine = decoder;
            routineLayout = layout;
        }
        return event;
    }

    private Object unreadable(Cursor cursor, Throwable fault) {
        routine = null;
        if (fault instanceof RuntimeException violation && !(fault instanceof TidegateException)) {
            closeBlocks();
            cursor.channel.session.violated(violation);
            lost(
                    cursor,
                    Request.Ending.FAILED,
                    "it sent a malformed event: " + Text.printable(String.valueOf(fault.getMessage())));
            return NO_EVENT;
        }
        Messages.Cause cause = fault instanceof FormatException ? Messages.Cause.FORMAT : Messages.Cause.OTHER;
        // It may quote the publisher's field names and values.
        String reason = Text.printable(
                fault instanceof TidegateException ? String.valueOf(fault.getMessage()) : fault.toString());
        cursor.receipts.failed(sequence, cause, reason);
        return skip(cursor, cause, reason);
    }

    /** Makes the event just read the one in hand, unless it is a retained one that was taken before a redial. */
    private boolean hold(Trail trail, long header) {
        redelivered = (Frames.flags(header) & EventFrame.REDELIVERED) != 0;
        IN_HAND.setRelease(this, true);
        if (sequence <= trail.takenBefore && !redelivered) {
            settle();
            return false;
        }
        trail.reached(sequence);
        missed = trail.missed;
        restarted = trail.restarted;
        if (missed != 0 || restarted) {
            missedInAll.addAndGet(missed);
            trail.missed = 0;
            trail.untold = 0;
            trail.restarted = false;
        }
        return true;
    }

    /** Counts the event in hand as handled, and closes its blocks. */
    void settle() {
        if (inHand) {
            inHand = false;
            closeBlocks();
            Objects.requireNonNull(from).receipts.handled(sequence);
        }
    }

    /** Counts the event in hand as handled, but leaves its blocks to {@link #closeBlocks}. For closing, on any thread. */
    void settleEarly() {
        if ((boolean) IN_HAND.getAndSet(this, false)) {
            Objects.requireNonNull(from).receipts.handled(sequence);
        }
    }

    /** From any thread. */
    void closeBlocks() {
        Lease held = lease == null ? null : (Lease) LEASE.getAndSet(this, (Lease) null);
        if (held != null) {
            reservations.release(held.channel, held.reserved, held.blocks);
        }
    }

    /** Reports, at both ends, what the handler threw on the event in hand. */
    void handlerThrew(Throwable thrown) {
        Cursor cursor = Objects.requireNonNull(from);
        String reason = "its handler threw " + thrown;
        cursor.receipts.failed(sequence, Messages.Cause.HANDLER, reason);
        outcomes.failed(new HandlerException(describe(cursor, Text.printable(reason)), thrown));
    }

    private Object readWithParts(Cursor cursor, ByteBuffer frames, int at, long header) {
        long[] lengths = EventFrame.partLengths(frames, at, Frames.length(header));
        int attributeBytes = EventFrame.attributeBytes(frames, at);
        int recordAt = at + EventFrame.partOffset(attributeBytes, lengths.length);
        int recordEnd = at + Frames.length(header);
        List<PooledBlock> parts;
        if (Frames.type(header) == FrameType.PULLED) {
            Arrival arrival = cursor.arrivals.remove();
            parts = arrival.failure == null ? arrival.take() : null;
            if (parts == null) {
                return notArrived(cursor, arrival);
            }
            lease = new Lease(cursor.channel, arrival.length, parts);
        } else {
            long partBytes = LongStream.of(lengths).sum();
            if (partBytes > recordEnd - recordAt) {
                throw new ProtocolException("an inline event is shorter than its parts");
            }
            recordEnd -= (int) partBytes;
            parts = copyParts(cursor, frames, recordEnd, lengths);
        }
        attributes = EventFrame.attributes(frames, at);
        parts.forEach(PooledBlock::seal);
        Decoder<?> decoder = cursor.decoder(EventFrame.format(frames, at));
        if ((Frames.flags(header) & EventFrame.SPILLED) == 0) {
            return decoder.decode(frames, recordAt, recordEnd, Collections.unmodifiableList(parts));
        }
        if (parts.isEmpty() || lengths[0] > EventFrame.RECORD_LIMIT) {
            throw new ProtocolException("an event's record is missing, or too long");
        }
        ByteBuffer record =
                lengths[0] == 0 ? frames : parts.get(0).segments().get(0).view();
        List<Block> blocks = Collections.unmodifiableList(parts.subList(1, parts.size()));
        return decoder.decode(record.order(ByteOrder.LITTLE_ENDIAN), 0, (int) lengths[0], blocks);
    }

    private List<PooledBlock> copyParts(Cursor cursor, ByteBuffer frames, int partsAt, long[] lengths) {
        List<PooledBlock> parts = new ArrayList<>(lengths.length);
        if (lengths.length > 0) {
            lease = new Lease(cursor.channel, 0, parts);
        }
        int at = partsAt;
        for (long length : lengths) {
            PooledBlock part = reservations.leaseSmall(length);
            parts.add(part);
            part.copyFrom(frames, at);
            at += (int) length;
        }
        return parts;
    }

    private Object notArrived(Cursor cursor, Arrival arrival) {
        if (arrival.lost) {
            lost(cursor, Request.Ending.LOST, cursor.lossReason);
        } else if (arrival.failure != null && !cursor.receipts.isClosed()) {
            skip(cursor, Messages.Cause.OTHER, arrival.failure);
        }
        return NO_EVENT;
    }

    private Object skip(Cursor cursor, Messages.Cause cause, String reason) {
        closeBlocks();
        cursor.trail.missed++;
        cursor.trail.reached(sequence);
        outcomes.failed(cause.exception(describe(cursor, reason)));
        cursor.receipts.handled(sequence);
        return NO_EVENT;
    }

    private void end(Cursor cursor, int flags, long dropped) {
        String stream = cursor.channel.stream;
        Trail trail = cursor.trail;
        if ((flags & FrameType.OVERFLOWED) != 0) {
            finish(
                    cursor,
                    Request.Ending.FAILED,
                    new TidegateException(who(cursor) + " disconnected this subscription from stream " + stream
                            + ", because it fell behind (overflow=disconnect)"));
        } else if ((flags & FrameType.LEFT) != 0) {
            finish(
                    cursor,
                    Request.Ending.LEFT,
                    new PeerLostException(who(cursor) + " left without ending stream " + stream));
        } else {
            // No event follows that could tell of these.
            if (trail.untold > 0 || trail.restarted) {
                outcomes.failed(new PeerLostException("stream " + stream + " of " + who(cursor)
                        + " ended while the connection was down" + (trail.restarted ? ", after a restart" : "") + "; "
                        + (cursor.channel.subscriber.wishes.where().isEmpty() ? "" : "up to ") + trail.untold
                        + " of its events were missed"));
            }
            if (dropped > 0) {
                outcomes.failed(new TidegateException(
                        who(cursor) + " dropped the last " + dropped + " events of stream " + stream));
            }
            finish(cursor, Request.Ending.ENDED, null);
        }
    }

    private void lost(Cursor cursor, Request.Ending ending, String reason) {
        finish(
                cursor,
                ending,
                new PeerLostException("lost " + who(cursor) + " of stream " + cursor.channel.stream + ": " + reason));
    }

    private void finish(Cursor cursor, Request.Ending ending, @Nullable TidegateException why) {
        InChannel channel = cursor.channel;
        cursor.trail.finished = true;
        cursor.receipts.close(Messages.Cause.OTHER, "");
        channel.request.channelFinished(channel, ending, why);
        channel.subscriber.shared.loop().execute(channel::retire);
    }

    private String describe(Cursor cursor, String reason) {
        return "event " + sequence + " of stream " + cursor.channel.stream + " from " + who(cursor) + " failed: "
                + reason;
    }

    private static String who(Cursor cursor) {
        return "publisher " + cursor.channel.session.who();
    }

    private InChannel channel() {
        if (from == null) {
            throw new IllegalStateException("no event has been taken yet");
        }
        return from.channel;
    }

    @Override
    public String stream() {
        return channel().stream;
    }

    @Override
    public Peer publisher() {
        return channel().session.peer();
    }

    @Override
    public long sequence() {
        return sequence;
    }

    @Override
    public AttrList attributes() {
        return attributes;
    }

    @Override
    public long missed() {
        return missed;
    }

    @Override
    public boolean redelivered() {
        return redelivered;
    }

    @Override
    public boolean restarted() {
        return restarted;
    }

    @Override
    public boolean endOfBatch() {
        InChannel channel = channel();
        return channel.resends || Frames.type(channel.cursor.peek()) != FrameType.EVENT;
    }
}
