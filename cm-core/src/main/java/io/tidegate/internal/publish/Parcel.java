package io.tidegate.internal.publish;

import io.tidegate.Block;
import io.tidegate.FormatException;
import io.tidegate.internal.codec.Buffers;
import io.tidegate.internal.codec.Decoder;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.wire.EventFrame;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.WireFormat;
import io.tidegate.spi.Body;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Segment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * An encoded event that is more than one frame: it holds blocks, or is too long for some link. Each channel decides
 * for itself whether to send it inline or offer it. It keeps its memory until all who {@linkplain #hold hold} it have
 * let go. Thread-safe, once it has its sequence number.
 */
final class Parcel {
    final WireFormat format;
    final Body body;

    private final ByteBuffer head;
    private final int flags;
    private final int parts;
    private final List<PooledBlock> leases = new ArrayList<>();
    private final AtomicInteger holders = new AtomicInteger(1);

    /**
     * Seals and retains the blocks.
     *
     * @param record the encoded record, if it goes in the head
     * @param spill the block that holds it otherwise, which the parcel takes over
     * @param recordBytes the record's length, in either
     */
    Parcel(
            WireFormat format,
            byte[] attributes,
            @Nullable ByteBuffer record,
            @Nullable PooledBlock spill,
            int recordBytes,
            List<Block> blocks) {
        this.format = format;
        flags = spill == null ? 0 : EventFrame.SPILLED;
        parts = blocks.size() + (spill == null ? 0 : 1);
        int recordAt = EventFrame.partOffset(attributes.length, parts);
        head = ByteBuffer.allocate(recordAt + (record == null ? 0 : recordBytes))
                .order(ByteOrder.LITTLE_ENDIAN);
        EventFrame.putFixed(head, 0, 0, format.id, attributes.length, parts);
        head.position(EventFrame.FIXED).put(attributes);
        List<Segment> segments = new ArrayList<>();
        if (spill != null) {
            leases.add(spill);
            head.putLong(recordBytes);
            spill.segments().forEach(whole -> segments.add(new Segment(whole.slab(), whole.offset(), recordBytes)));
        }
        try {
            retain(blocks, segments);
        } catch (RuntimeException e) {
            release();
            throw e;
        }
        if (record != null) {
            head.put(record);
        }
        body = new Body(segments);
    }

    /** Turns an inline frame into a parcel, for a link whose limit is lower than it was made for. */
    static Parcel ofFrame(ByteBuffer frame, int at, long header, WireFormat format, SendMemory memory) {
        byte[] attributes = new byte[EventFrame.attributeBytes(frame, at)];
        frame.get(at + EventFrame.FIXED, attributes);
        int recordAt = EventFrame.FIXED + attributes.length;
        int recordBytes = Frames.length(header) - recordAt;
        PooledBlock spill = memory.overdraw(recordBytes);
        spill.copyFrom(frame, at + recordAt);
        var parcel = new Parcel(format, attributes, null, spill, recordBytes, List.of());
        parcel.number(EventFrame.sequence(frame, at));
        return parcel;
    }

    void number(long sequence) {
        EventFrame.putSequence(head, 0, sequence);
    }

    long sequence() {
        return EventFrame.sequence(head, 0);
    }

    /** Returns whether this goes inline on a connection. */
    boolean fits(Session session) {
        boolean holdsBlocks = parts > (flags == 0 ? 0 : 1);
        long eventBytes = head.capacity() - EventFrame.partOffset(0, parts) + body.length();
        return body.length() == 0
                || (eventBytes <= session.piggybackLimit() && !(holdsBlocks && session.isPeerScheduled()));
    }

    long inlineHeader(int channel, int moreFlags) {
        return Frames.header(head.capacity() + (int) body.length(), FrameType.EVENT, flags | moreFlags, channel);
    }

    /** Writes all of the inline frame but its header. */
    void writeInline(ByteBuffer out, int at) {
        out.put(at + Frames.HEADER, head, Frames.HEADER, head.capacity() - Frames.HEADER);
        int end = at + head.capacity();
        for (Segment segment : body.segments()) {
            out.put(end, segment.slab().buffer(), segment.offset(), segment.length());
            end += segment.length();
        }
        EventFrame.pad(out, end);
    }

    /** Returns the credit that it takes when it is offered. */
    int pulledCost() {
        return EventFrame.cost(Frames.header(head.capacity(), FrameType.PULLED, 0, 0));
    }

    /** Returns the PULLED frame that announces it on a channel. */
    ByteBuffer announcement(int channel, int moreFlags) {
        return ByteBuffer.wrap(head.array().clone())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(0, Frames.header(head.capacity(), FrameType.PULLED, flags | moreFlags, channel));
    }

    /** Reads the event back. Its blocks live only as long as this parcel. */
    <E> E decode(Decoder<E> decoder) {
        int attributeBytes = EventFrame.attributeBytes(head, 0);
        if (flags == 0) {
            ByteBuffer copy = Buffers.allocate(head.capacity()).put(head.array());
            return decoder.decode(
                    copy, EventFrame.partOffset(attributeBytes, parts), copy.capacity(), List.copyOf(leases));
        }
        int recordBytes = (int) head.getLong(EventFrame.partOffset(attributeBytes, 0));
        return decoder.decode(leases.get(0).buffers()[0], 0, recordBytes, List.copyOf(leases.subList(1, parts)));
    }

    Parcel hold() {
        holders.incrementAndGet();
        return this;
    }

    void release() {
        if (holders.decrementAndGet() == 0) {
            leases.forEach(PooledBlock::close);
        }
    }

    /** A peer that may be alive was never heard to let go, so the memory must not be used for anything else. */
    void quarantine() {
        leases.forEach(PooledBlock::quarantine);
    }

    private void retain(List<Block> blocks, List<Segment> segments) {
        for (Block block : blocks) {
            PooledBlock lease = PooledBlock.of(block).retain();
            leases.add(lease);
            head.putLong(lease.length());
            segments.addAll(lease.segments());
        }
        if (parts > EventFrame.PARTS_LIMIT || segments.size() > Frames.SEGMENT_LIMIT) {
            throw new FormatException("an event holds " + blocks.size() + " blocks, in " + segments.size()
                    + " pieces of up to 1 GiB; the limits are " + (EventFrame.PARTS_LIMIT - 1) + " and "
                    + Frames.SEGMENT_LIMIT);
        }
        leases.forEach(PooledBlock::seal);
    }
}
