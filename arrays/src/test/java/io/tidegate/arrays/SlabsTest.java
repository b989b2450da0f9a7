package io.tidegate.arrays;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SlabsTest {
    @ParameterizedTest
    @EnumSource(Order.class)
    void slabsAreSmallEnoughAndFollowOneAnotherWithNoGap(Order order) {
        var random = new SplittableRandom(1);
        for (int round = 0; round < 500; round++) {
            long[] shape = random.longs(random.nextInt(5), 0, 8).toArray();
            long most = 1 + random.nextInt(100);
            var slabs = new Slabs(shape, order, most);
            long[] strides = order.strides(shape);
            long next = 0;
            for (long number = 0; number < slabs.count(); number++) {
                Box slab = slabs.get(number);
                assertThat(slab.cells()).isBetween(1L, most);
                assertThat(IntStream.range(0, shape.length)
                                .mapToLong(axis -> slab.start[axis] * strides[axis])
                                .sum())
                        .isEqualTo(next);
                next += slab.cells();
                assertThat(IntStream.range(0, shape.length)
                                .mapToLong(axis -> (slab.end(axis) - 1) * strides[axis])
                                .sum())
                        .isEqualTo(next - 1);
            }
            assertThat(next).isEqualTo(Box.whole(shape).cells());
        }
    }
}
