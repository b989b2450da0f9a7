package io.tidegate.internal.format;

import io.tidegate.Block;
import io.tidegate.Format;
import io.tidegate.FormatException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes snapshots of events through the codec, which reaches every array and block. Thread-safe. */
public final class Snapshots<T> {
    private static final long LIMIT = 1L << 30;

    // The events of a sealed interface have several classes.
    private final Map<Class<?>, Encoder<T>> encoders = new HashMap<>();
    private final Map<Class<?>, Decoder<T>> decoders = new HashMap<>();
    private final Map<Class<?>, Format> decoded = new HashMap<>();

    /** Returns a copy that outlives changes to the event's arrays and the closing of its blocks. No block is copied. */
    public synchronized Snapshot<T> copy(T event) {
        List<Block> lent = new ArrayList<>();
        ByteBuffer bytes = encode(event, lent);
        List<Block> own = new ArrayList<>();
        try {
            lent.forEach(block -> own.add(block.retain()));
            return new Snapshot<>(decoder(event).decode(bytes, 0, bytes.limit(), own), own);
        } catch (RuntimeException e) {
            own.forEach(Block::close);
            throw e;
        }
    }

    /** As {@link #copy}, for an event that nobody will change: one with no blocks stands for itself. */
    public synchronized Snapshot<T> retain(T event) {
        return mayHoldBlocks(event) ? copy(event) : new Snapshot<>(event, List.of());
    }

    /** Takes over the event's own leases. */
    public synchronized Snapshot<T> adopt(T event) {
        List<Block> blocks = new ArrayList<>();
        if (mayHoldBlocks(event)) {
            encode(event, blocks);
        }
        return new Snapshot<>(event, blocks);
    }

    private boolean mayHoldBlocks(T event) {
        return Codecs.holdsBlocks(encoder(event).formatOf(event));
    }

    private ByteBuffer encode(T event, List<Block> blocks) {
        long size = encoder(event).sizeOf(event);
        if (size > LIMIT) {
            throw new FormatException("an event of " + size + " bytes is over the limit of 1GiB for what is not in a"
                    + " Block; put the bulk in one");
        }
        ByteBuffer bytes = ByteBuffer.allocate((int) size).order(ByteOrder.LITTLE_ENDIAN);
        if (encoder(event).encode(event, bytes, 0, bytes.limit(), blocks) != size) {
            throw new FormatException("an event changed while it was being submitted");
        }
        return bytes;
    }

    private Encoder<T> encoder(T event) {
        return encoders.computeIfAbsent(event.getClass(), unused -> Codecs.encoder(typeOf(event)));
    }

    private Decoder<T> decoder(T event) {
        Format format = encoder(event).formatOf(event);
        if (!format.equals(decoded.put(event.getClass(), format))) {
            decoders.remove(event.getClass());
        }
        return decoders.computeIfAbsent(event.getClass(), unused -> Codecs.decoder(format, typeOf(event)));
    }

    @SuppressWarnings("unchecked") // an event's own class is final
    private Class<T> typeOf(T event) {
        return (Class<T>) event.getClass();
    }
}
