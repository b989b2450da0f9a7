package io.tidegate.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Publication;
import io.tidegate.Pull;
import io.tidegate.Ranges;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * An event of {@code side}³ longs in C order, each of which is its own index plus the step.
 *
 * @param note long enough, in some, for the value to be pulled too
 */
public record Cube(long step, String note, Block cells) {
    public static long submit(
            ConnectionManager manager, Publication<Cube> publication, long step, int side, String note) {
        try (Block cells = manager.allocate(8L * side * side * side, Rig.PATIENCE)) {
            cells.put(
                    0, LongStream.range(step, step + (long) side * side * side).toArray());
            return publication.submit(new Cube(step, note, cells));
        }
    }

    /** Pulls ranges of whole cells, and compares them with plain indexing. */
    public void assertPulls(Ranges ranges) {
        long[] expected = LongStream.range(ranges.offset() / 8, (ranges.offset() + ranges.run()) / 8)
                .map(index -> index + step)
                .toArray();
        for (Ranges.Repeat repeat : ranges.repeats()) {
            long[] inner = expected;
            expected = LongStream.range(0, repeat.count())
                    .flatMap(time -> LongStream.of(inner).map(cell -> cell + time * repeat.stride() / 8))
                    .toArray();
        }
        try (Pull pull = cells.pull(ranges)) {
            Block block = pull.await(Rig.PATIENCE);
            long[] pulled = new long[(int) (block.length() / 8)];
            block.get(0, pulled);
            assertThat(Arrays.mismatch(pulled, expected))
                    .as("the first wrong cell of %s", ranges)
                    .isNegative();
        }
    }
}
