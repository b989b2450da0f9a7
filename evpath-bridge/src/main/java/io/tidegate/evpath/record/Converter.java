package io.tidegate.evpath.record;

import io.tidegate.Block;
import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.evpath.wire.Frames;
import io.tidegate.internal.format.Buffers;
import io.tidegate.internal.format.Codecs;
import io.tidegate.internal.format.Decoder;
import io.tidegate.internal.format.Encoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Converts between records and dynamic events by way of their bytes, so that fields match by the same rules as on any
 * stream. For one thread at a time.
 */
final class Converter<F, T> {
    private static final int KEPT_BYTES = 64 << 10;

    private final Encoder<F> encoder;
    private final Decoder<T> decoder;
    private ByteBuffer kept = ByteBuffer.allocate(0);

    Converter(Class<F> from, Format format, Class<T> to) {
        encoder = Codecs.encoder(from);
        decoder = Codecs.decoder(format, to);
    }

    T convert(F event) {
        long size = encoder.sizeOf(event);
        if (size > Frames.LIMIT) {
            throw new FormatException("the event takes " + size + " bytes, which is over 1 GiB");
        }
        ByteBuffer bytes = size > kept.capacity() || size == 0
                ? Buffers.allocate((int) Math.max(size, Math.min(2 * size, KEPT_BYTES)))
                : kept;
        kept = bytes.capacity() <= KEPT_BYTES ? bytes : kept;
        List<Block> blocks = new ArrayList<>();
        return decoder.decode(bytes, 0, encoder.encode(event, bytes, 0, (int) size, blocks), blocks);
    }
}
