package io.tidegate.internal.client;

import io.tidegate.Block;
import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.internal.channel.send.FilteredLog;
import io.tidegate.internal.channel.send.LargeEvent;
import io.tidegate.internal.channel.send.PublishedStream;
import io.tidegate.internal.channel.send.SubscriberFilter;
import io.tidegate.internal.format.Buffers;
import io.tidegate.internal.format.Codecs;
import io.tidegate.internal.format.Encoder;
import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.loop.SpinLock;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.wire.RunFrame;
import io.tidegate.internal.wire.WireFormat;
import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where one submitter filters and encodes an event, under no lock, before it goes into the log. It belongs to the thread
 * that has borrowed it.
 */
final class Draft<T> {
    private static final byte[] NO_ATTRIBUTES = {};
    private static final long[] NO_PARTS = {};
    private static final int FIRST_CAPACITY = 256;

    private final SpinLock borrowed = new SpinLock();
    private final PublishedStream stream;
    private final Class<T> type;
    private final Encoder<T> encoder;
    private final List<Block> blocks = new ArrayList<>();
    private ByteBuffer record = Buffers.allocate(FIRST_CAPACITY);
    private @Nullable WireFormat format;

    private int filterVersion;
    private List<FilteredLog> filters = List.of();
    private List<SubscriberFilter.Evaluator> evaluators = List.of();
    private SubscriberFilter.Verdict[] verdicts = {};

    // Of the event in hand.
    private byte[] attributes = NO_ATTRIBUTES;
    private boolean judged;
    private boolean encoded;
    private @Nullable LargeEvent large;

    Draft(PublishedStream stream, Class<T> type) {
        this.stream = stream;
        this.type = type;
        encoder = Codecs.encoder(type);
        format = stream.fixedFormat;
    }

    boolean tryBorrow() {
        return borrowed.tryLock();
    }

    void begin(AttrList given) {
        attributes = given.isEmpty() ? NO_ATTRIBUTES : given.toBytes();
        if (attributes.length > EventRecord.ATTRIBUTES_LIMIT) {
            throw new IllegalArgumentException("an event's attributes take " + attributes.length
                    + " bytes, over the limit of " + EventRecord.ATTRIBUTES_LIMIT + "; move the bulk into the event");
        }
    }

    /** Lets go of the event, and returns itself. */
    void end() {
        judged = false;
        encoded = false;
        blocks.clear();
        if (large != null) {
            large.release();
            large = null;
        }
        borrowed.unlock();
    }

    /** Has each subscriber's filter judge the event, unless they have. */
    void judge(T event, AttrList given) {
        if (!isCurrent()) {
            bind();
        } else if (judged) {
            return;
        }
        for (int i = 0; i < verdicts.length; i++) {
            verdicts[i] = evaluators.get(i).judge(event, given);
        }
        judged = true;
    }

    /** Returns whether the filters are still those that judged. */
    boolean isCurrent() {
        return filterVersion == stream.filterVersion();
    }

    /** Returns whether every filtered subscriber that wants the event has room. */
    boolean hasRoom() {
        for (int i = 0; i < verdicts.length; i++) {
            if (verdicts[i] == SubscriberFilter.Verdict.PASSED
                    && !filters.get(i).hasRoom()) {
                return false;
            }
        }
        return true;
    }

    boolean isLarge() {
        return large != null;
    }

    /** Returns whether the event has been rejected by every filter, and holds no blocks that submitting must seal. */
    boolean isUnwanted(T event) {
        for (int i = 0; i < verdicts.length; i++) {
            if (verdicts[i] == SubscriberFilter.Verdict.PASSED
                    || !filters.get(i).isLive()) {
                return false;
            }
        }
        return verdicts.length > 0 && !encoded && !formatOf(event).holdsBlocks;
    }

    /** Numbers such an event and counts it as filtered, unless it is needed after all. Needs the submit lock. */
    boolean appendUnwanted() {
        boolean unread = stream.appendUnread(filterVersion, Objects.requireNonNull(format));
        for (int i = 0; unread && i < verdicts.length; i++) {
            filters.get(i).take(verdicts[i], record, 0, null, stream.log.gaps());
        }
        return unread;
    }

    /** Encodes the event, unless that has been done. */
    void encode(T event, EventWriter.Patience patience) {
        if (encoded) {
            return;
        }
        WireFormat format = formatOf(event);
        int inlineLimit = stream.inlineLimit();
        int at = attributes.length == 0 ? EventRecord.HEADER : EventRecord.valueOffset(attributes.length, 0);
        int end = encodeValue(event, at, at + Math.max(inlineLimit, Frames.HEAD_LIMIT));
        if (end >= 0 && !blocks.isEmpty() && headFits(end - at, inlineLimit)) {
            // The blocks were not known before, so the value moves to make room for their lengths.
            byte[] value = new byte[end - at];
            record.get(at, value);
            large = largeEvent(null, 0, patience);
            at = EventRecord.valueOffset(attributes.length, blocks.size());
            reserve(at + value.length).put(at, value);
            finish(at + value.length, EventRecord.EXTENDED, large.partLengths(), format);
        } else if (end >= 0 && blocks.isEmpty() && (end == at || end - at + attributes.length <= inlineLimit)) {
            finish(end, attributes.length == 0 ? 0 : EventRecord.EXTENDED, NO_PARTS, format);
        } else {
            large = spill(event, patience);
            end = EventRecord.valueOffset(attributes.length, large.partLengths().length);
            reserve(end);
            finish(end, EventRecord.EXTENDED | EventRecord.SPILLED, large.partLengths(), format);
        }
        encoded = true;
    }

    /** Appends it to the stream's log and to those of the filters, and returns its room. Needs the submit lock. */
    int append(boolean repeats) {
        if (repeats) {
            EventRecord.markRedelivered(record, 0);
        }
        // A filter that goes live must first have seen all that came before this event, and not this one.
        for (int i = 0; i < verdicts.length; i++) {
            verdicts[i] = filters.get(i).goLive() ? verdicts[i] : SubscriberFilter.Verdict.UNSEEN;
        }
        stream.append(record, Objects.requireNonNull(format), large);
        for (int i = 0; i < verdicts.length; i++) {
            filters.get(i).take(verdicts[i], record, 0, large, stream.log.gaps());
        }
        return large == null ? EventRecord.room(record.getLong(0)) : EventRecord.HEADER;
    }

    @SuppressWarnings("ReferenceEquality") // only a short cut: an equal format is found by the lookup
    private WireFormat formatOf(T event) {
        Format own = encoder.formatOf(event);
        if (format == null || (format.format != own && !format.format.equals(own))) {
            format = stream.formatOf(own);
        }
        return format;
    }

    private void bind() {
        Map<FilteredLog, SubscriberFilter.Evaluator> known = new HashMap<>();
        for (int i = 0; i < filters.size(); i++) {
            known.put(filters.get(i), evaluators.get(i));
        }
        filterVersion = stream.filterVersion();
        filters = stream.filters();
        evaluators = filters.stream()
                .map(filter -> known.computeIfAbsent(filter, unused -> filter.filter().new Evaluator(type)))
                .toList();
        verdicts = new SubscriberFilter.Verdict[filters.size()];
    }

    /** Returns whether a value may stay in the record of an event with blocks. With only empty ones it goes inline. */
    private boolean headFits(int valueBytes, int inlineLimit) {
        boolean empty = blocks.stream().allMatch(block -> block.length() == 0);
        int head = EventRecord.valueOffset(attributes.length, blocks.size()) + valueBytes;
        return head <= Frames.HEAD_LIMIT - RunFrame.OVERHEAD
                && (!empty || valueBytes + attributes.length <= inlineLimit);
    }

    /** Returns the value's end, or -1 if that would lie beyond {@code most}. */
    private int encodeValue(T event, int at, int most) {
        int end = tryEncode(event, at, most);
        if (end < 0 && record.capacity() < most) {
            long needed = at + encoder.sizeOf(event);
            if (needed <= most) {
                reserve((int) needed);
                end = tryEncode(event, at, most);
            }
        }
        return end;
    }

    private int tryEncode(T event, int at, int most) {
        blocks.clear();
        int limit = Math.min(record.capacity(), most);
        return at > limit ? -1 : encoder.encode(event, record, at, limit, blocks);
    }

    private LargeEvent spill(T event, EventWriter.Patience patience) {
        long size = encoder.sizeOf(event);
        if (size > EventRecord.VALUE_LIMIT) {
            throw new FormatException("an event of " + Units.formatSize(size) + " is over the limit of "
                    + Units.formatSize(EventRecord.VALUE_LIMIT) + " for what is not in a Block; put the bulk in one");
        }
        PooledBlock spill = patience.allocate(Math.max(1, size));
        blocks.clear();
        int valueBytes = -1;
        try {
            valueBytes = encoder.encode(event, spill.unclearedBuffers()[0], 0, (int) size, blocks);
        } finally {
            if (valueBytes < 0) {
                spill.close();
            }
        }
        if (valueBytes < 0) {
            throw new FormatException("an event grew while it was being submitted");
        }
        return largeEvent(spill, valueBytes, patience);
    }

    /** Borrowed blocks are copied. This stream's lossy subscribers and {@code retain} must not pin an upstream publisher's memory. */
    private LargeEvent largeEvent(@Nullable PooledBlock spill, int valueBytes, EventWriter.Patience patience) {
        List<Block> copies = new ArrayList<>(0);
        try {
            for (int i = 0; i < blocks.size(); i++) {
                if (PooledBlock.of(blocks.get(i)).isBorrowed()) {
                    PooledBlock copy = patience.allocate(blocks.get(i).length());
                    copies.add(copy);
                    ByteBuffer[] from = blocks.set(i, copy).buffers();
                    ByteBuffer[] to = copy.unclearedBuffers();
                    for (int segment = 0; segment < to.length; segment++) {
                        to[segment].put(from[segment]);
                    }
                }
            }
            return new LargeEvent(spill, valueBytes, blocks);
        } catch (RuntimeException e) {
            if (spill != null) {
                spill.close();
            }
            throw e;
        } finally {
            copies.forEach(Block::close);
        }
    }

    private void finish(int length, int flags, long[] partLengths, WireFormat its) {
        if (flags != 0) {
            EventRecord.putExtension(record, 0, attributes, partLengths);
        }
        EventRecord.finish(record, 0, EventRecord.word(length, flags, its.id));
    }

    /** Makes room, and keeps none of the content. */
    private ByteBuffer reserve(int bytes) {
        if (record.capacity() < bytes) {
            record = Buffers.allocate(Frames.padded(bytes + bytes / 2));
        }
        return record;
    }
}
