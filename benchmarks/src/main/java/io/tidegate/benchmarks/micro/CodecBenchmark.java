package io.tidegate.benchmarks.micro;

import io.tidegate.Block;
import io.tidegate.benchmarks.trial.Tick;
import io.tidegate.internal.format.Codecs;
import io.tidegate.internal.format.Decoder;
import io.tidegate.internal.format.Encoder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;

/** One record into a direct buffer, and out of it. */
public class CodecBenchmark extends Defaults {
    private final Sample<Tick> tick = new Sample<>(Tick.class, Tick.of(1));
    private final Sample<Reading> reading = new Sample<>(Reading.class, Reading.sample(1));

    @Benchmark
    public int encodeTick() {
        return tick.encode();
    }

    @Benchmark
    public Tick decodeTick() {
        return tick.decode();
    }

    @Benchmark
    public int encodeReading() {
        return reading.encode();
    }

    @Benchmark
    public Reading decodeReading() {
        return reading.decode();
    }

    private static final class Sample<T> {
        private final ByteBuffer buffer = ByteBuffer.allocateDirect(256).order(ByteOrder.LITTLE_ENDIAN);
        private final List<Block> noBlocks = List.of();
        private final T event;
        private final Encoder<T> encoder;
        private final Decoder<T> decoder;
        private final int end;

        Sample(Class<T> type, T event) {
            this.event = event;
            encoder = Codecs.encoder(type);
            decoder = Codecs.decoder(encoder.formatOf(event), type);
            end = encode();
            if (!event.equals(decode())) {
                throw new IllegalStateException(event + " came back changed");
            }
        }

        int encode() {
            return encoder.encode(event, buffer, 0, buffer.capacity(), noBlocks);
        }

        T decode() {
            return decoder.decode(buffer, 0, end, noBlocks);
        }
    }
}
