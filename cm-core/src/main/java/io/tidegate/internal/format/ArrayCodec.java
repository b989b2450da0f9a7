package io.tidegate.internal.format;

import io.tidegate.Block;
import io.tidegate.DynamicEvent;
import io.tidegate.EventCodec;
import io.tidegate.Format;
import io.tidegate.FormatException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Encodes events to arrays, and decodes them from arrays. For one thread at a time. */
public final class ArrayCodec<T> implements EventCodec<T> {
    private static final int MAX_BYTES = Integer.MAX_VALUE - 8;
    private static final int KEPT_DECODERS = 64;

    private final Class<T> type;
    private final Encoder<T> encoder;
    private final Map<Format, Decoder<T>> decoders = new HashMap<>();

    public ArrayCodec(Class<T> type) {
        Codecs.check(type);
        if (type != DynamicEvent.class && Codecs.holdsBlocks(Format.of(type))) {
            throw holdsBlock(type.getName());
        }
        this.type = type;
        encoder = Codecs.encoder(type);
    }

    public static Format readFormat(byte[] bytes) {
        try {
            return Codecs.readFormat(wrap(bytes), 0, bytes.length);
        } catch (MalformedException e) {
            throw new FormatException("the bytes are not a format: " + e.getMessage(), e);
        }
    }

    @Override
    public long sizeOf(T event) {
        return encoder.sizeOf(event);
    }

    @Override
    public byte[] encode(T event) {
        long size = sizeOf(event);
        if (size > MAX_BYTES) {
            throw new FormatException("an event of " + size + " bytes does not fit an array");
        }
        byte[] bytes = new byte[(int) size];
        List<Block> blocks = new ArrayList<>();
        if (encoder.encode(event, wrap(bytes), 0, bytes.length, blocks) != size) {
            throw new FormatException("an event of " + type.getName() + " changed while it was encoded");
        } else if (!blocks.isEmpty()) {
            throw holdsBlock("an event of " + encoder.formatOf(event));
        }
        return bytes;
    }

    @Override
    public T decode(Format format, byte[] bytes) {
        if (decoders.size() > KEPT_DECODERS) {
            decoders.clear();
        }
        Decoder<T> decoder = decoders.computeIfAbsent(format, written -> Codecs.decoder(written, type));
        try {
            return decoder.decode(wrap(bytes), 0, bytes.length, List.of());
        } catch (MalformedException e) {
            throw new FormatException("the bytes are not an event of " + format + ": " + e.getMessage(), e);
        }
    }

    private static FormatException holdsBlock(String what) {
        return new FormatException(what + " holds a Block, whose bytes are only lent; use a byte[] in its place");
    }

    private static ByteBuffer wrap(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
