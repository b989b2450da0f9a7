package io.tidegate.internal.publish;

import io.tidegate.Block;
import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.attr.Units;
import io.tidegate.internal.codec.Buffers;
import io.tidegate.internal.codec.Codecs;
import io.tidegate.internal.codec.Encoder;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.wire.EventFrame;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.WireFormat;
import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a publication's events: into a link, into a frame that is then copied to several, or into a {@link Parcel}.
 * The publication's lock guards it, but for {@link #spill}.
 */
final class Packer<T> {
    private static final int FIRST_CAPACITY = 256;

    private final Class<T> type;
    private final Encoder<T> encoder;
    private final WireFormat.Own formats;
    private final List<Block> blocks = new ArrayList<>();
    private final @Nullable WireFormat fixedFormat;
    private @Nullable WireFormat lastFormat;
    private ByteBuffer frame = Buffers.allocate(FIRST_CAPACITY);
    private int end;

    Packer(Class<T> type, WireFormat.Own formats) {
        this.type = type;
        this.encoder = Codecs.encoder(type);
        this.formats = formats;
        this.fixedFormat = type == DynamicEvent.class ? null : formats.of(Format.of(type));
    }

    /** Returns the format of every event, or null if each has its own. */
    @Nullable
    WireFormat fixedFormat() {
        return fixedFormat;
    }

    /** Returns the format of the latest event, if that is known. */
    @Nullable
    WireFormat latestFormat() {
        return fixedFormat != null ? fixedFormat : lastFormat;
    }

    @SuppressWarnings("ReferenceEquality") // only a short cut: an equal format is found by the lookup
    WireFormat formatOf(T event) {
        if (fixedFormat != null) {
            return fixedFormat;
        }
        Format format = encoder.formatOf(event);
        if (lastFormat == null || (lastFormat.format != format && !lastFormat.format.equals(format))) {
            lastFormat = formats.of(format);
        }
        return lastFormat;
    }

    /** Encodes a record that holds no blocks, and returns its end, or -1 if it does not fit. */
    int encode(T event, ByteBuffer out, int at, int limit) {
        return encoder.encode(event, out, at, limit, blocks);
    }

    /** Encodes an event into {@link #frame}, and returns false if its record must be {@linkplain #spill spilled}. */
    boolean pack(T event, WireFormat format, byte[] attributes, int inlineLimit) {
        int at = EventFrame.FIXED + attributes.length;
        int most = EventFrame.FIXED + Math.max(inlineLimit, Frames.HEAD_LIMIT);
        end = tryEncode(event, at, most);
        if (end < 0 && frame.capacity() < most) {
            long needed = Math.min(at + encoder.sizeOf(event), most);
            frame = Buffers.allocate(Frames.padded((int) Math.min(2 * needed, most)));
            end = tryEncode(event, at, most);
        }
        if (end < 0) {
            return false;
        }
        EventFrame.putFixed(frame, 0, 0, format.id, attributes.length, 0);
        if (attributes.length > 0) {
            frame.put(EventFrame.FIXED, attributes);
        }
        EventFrame.pad(frame, end);
        frame.putLong(0, Frames.header(end, FrameType.EVENT, 0, 0));
        return (blocks.isEmpty() || blockBytes() == 0)
                ? end - EventFrame.FIXED <= inlineLimit || end == at
                : end + Long.BYTES * blocks.size() <= Frames.HEAD_LIMIT;
    }

    /** Returns the frame just packed, which is the whole event unless that holds blocks. */
    ByteBuffer frame() {
        return frame;
    }

    /** Returns the event just packed as a parcel, or null if it holds no blocks. */
    @Nullable
    Parcel parcel(WireFormat format, byte[] attributes) {
        if (blocks.isEmpty()) {
            return null;
        }
        int at = EventFrame.FIXED + attributes.length;
        try {
            return new Parcel(format, attributes, frame.slice(at, end - at), null, end - at, blocks);
        } finally {
            blocks.clear();
        }
    }

    /** Encodes an event into a block. That may wait, and take long, so it needs no lock and uses no shared state. */
    Parcel spill(T event, WireFormat format, byte[] attributes, SendMemory memory, Stall.Patience patience) {
        Encoder<T> own = Codecs.encoder(type);
        long size = own.sizeOf(event);
        if (size > EventFrame.RECORD_LIMIT) {
            throw new FormatException("an event of " + Units.formatSize(size) + " is over the limit of "
                    + Units.formatSize(EventFrame.RECORD_LIMIT) + " for what is not in a Block; put the bulk in one");
        }
        PooledBlock spill = memory.allocate(Math.max(1, size), patience);
        List<Block> held = new ArrayList<>();
        int recordBytes = -1;
        try {
            recordBytes = own.encode(event, spill.unclearedBuffers()[0], 0, (int) size, held);
        } finally {
            if (recordBytes < 0) {
                spill.close();
            }
        }
        if (recordBytes < 0) {
            throw new FormatException("an event grew while it was being submitted");
        }
        return new Parcel(format, attributes, null, spill, recordBytes, held);
    }

    private int tryEncode(T event, int at, int most) {
        blocks.clear();
        int limit = Math.min(frame.capacity(), most);
        return at > limit ? -1 : encoder.encode(event, frame, at, limit, blocks);
    }

    private long blockBytes() {
        long bytes = 0;
        for (Block block : blocks) {
            bytes += block.length();
        }
        return bytes;
    }
}
