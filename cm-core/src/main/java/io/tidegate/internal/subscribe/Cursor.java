package io.tidegate.internal.subscribe;

import io.tidegate.internal.codec.Codecs;
import io.tidegate.internal.codec.Decoder;
import io.tidegate.internal.wire.FrameQueue;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.WireFormat;
import io.tidegate.spi.Frames;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The consumer's side of one channel: its place in the queue, and its decoders. It belongs to the consumer. */
final class Cursor {
    private static final int DECODERS_KEPT = 1024;

    final InChannel channel;
    final Receipts receipts;
    final Trail trail;
    final FrameQueue queue;
    final Queue<Arrival> arrivals;

    /** Whether the inbox has this channel, as its current one or in line. The inbox's lock guards it. */
    boolean listed;

    /** Set by the loop, before it queues the news of the loss. */
    volatile String lossReason = "";

    private final WireFormat.Received formats;
    private final Class<?> type;
    private final Map<Integer, Decoder<?>> decoders = new HashMap<>();
    private @Nullable Decoder<?> decoder;
    private int format;

    Cursor(
            InChannel channel,
            Trail trail,
            FrameQueue queue,
            Queue<Arrival> arrivals,
            WireFormat.Received formats,
            Class<?> type) {
        this.channel = channel;
        this.receipts = channel.receipts;
        this.queue = queue;
        this.trail = trail;
        this.arrivals = arrivals;
        this.formats = formats;
        this.type = type;
    }

    /** Returns the header of the next frame if it can be taken now, or else 0. Later frames wait behind a pull. */
    long peek() {
        long header = trail.isRunning() ? queue.peek() : 0;
        return Frames.type(header) == FrameType.PULLED && !arrivals.element().hasEnded() ? 0 : header;
    }

    /** Throws {@link FormatException} if the format cannot be read as the subscription's type. */
    Decoder<?> decoder(int id) {
        Decoder<?> known = decoder;
        return id == format && known != null ? known : switchDecoder(id);
    }

    private Decoder<?> switchDecoder(int id) {
        if (decoders.size() >= DECODERS_KEPT) {
            decoders.clear();
        }
        Decoder<?> found = decoders.computeIfAbsent(id, unused -> Codecs.decoder(formats.get(id), type));
        decoder = found;
        format = id;
        return found;
    }
}
