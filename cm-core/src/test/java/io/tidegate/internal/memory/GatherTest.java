package io.tidegate.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Pull;
import io.tidegate.Ranges;
import io.tidegate.spi.Body;
import io.tidegate.spi.Segment;
import io.tidegate.spi.Slab;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GatherTest {
    private static final int BYTES = 4096;

    private final BlockPool pool = new BlockPool("memory", 1 << 20, true, List.of(), () -> {});

    @Test
    void copiesAndViewsEqualPlainIndexingHoweverTheSourceIsCut() {
        var random = new SplittableRandom(1);
        byte[] bytes = new byte[BYTES];
        random.nextBytes(bytes);
        var slab = new Slab(ByteBuffer.allocateDirect(BYTES).put(0, bytes));
        for (int round = 0; round < 2000; round++) {
            Ranges ranges = Ranges.of(random.nextInt(64), 1 + random.nextInt(12));
            List<Integer> indexes = IntStream.range((int) ranges.offset(), (int) ranges.end())
                    .boxed()
                    .toList();
            for (int levels = random.nextInt(4); levels > 0; levels--) {
                int stride = (int) (ranges.end() - ranges.offset()) + random.nextInt(9);
                int count = 1 + random.nextInt(5);
                List<Integer> inner = indexes;
                indexes = IntStream.range(0, count)
                        .boxed()
                        .flatMap(time -> inner.stream().map(at -> at + time * stride))
                        .toList();
                ranges = ranges.repeat(count, stride);
            }
            byte[] expected = new byte[indexes.size()];
            for (int i = 0; i < expected.length; i++) {
                expected[i] = bytes[indexes.get(i)];
            }
            Body source = cut(slab, random);

            byte[] copied = new byte[expected.length];
            try (PooledBlock target = pool.leaseForCopy(ranges.length())) {
                Gather.copy(source, ranges, target);
                target.get(0, copied);
            }
            ByteBuffer viewed = ByteBuffer.allocate(expected.length);
            Gather.view(source, ranges).segments().forEach(segment -> viewed.put(segment.view()));

            assertThat(copied).as("%s", ranges).isEqualTo(expected);
            assertThat(viewed.array()).as("%s", ranges).isEqualTo(expected);
        }
        assertThat(pool.reserved()).isZero();
    }

    @Test
    void bytesThatWereNeverWrittenAreZerosInAPullToo() {
        try (PooledBlock earlier = pool.leaseForCopy(BYTES)) {
            earlier.putLong(64, -1);
        }
        try (PooledBlock block = pool.leaseForCopy(BYTES);
                Pull pull = block.pull(Ranges.of(64, 8))) {
            assertThat(pull.await(Duration.ZERO).getLong(0)).isZero();
            assertThatThrownBy(() -> block.pull(Ranges.of(BYTES, 1))).isInstanceOf(IndexOutOfBoundsException.class);
        }
    }

    private static Body cut(Slab slab, SplittableRandom random) {
        List<Segment> segments = new ArrayList<>();
        for (int at = 0; at < BYTES; ) {
            int length = Math.min(1 + random.nextInt(100), BYTES - at);
            segments.add(new Segment(slab, at, length));
            at += length;
        }
        return new Body(segments);
    }
}
