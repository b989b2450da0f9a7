package io.tidegate.cli.perf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.attr.AttrList;
import io.tidegate.cli.base.Checksum;
import io.tidegate.cli.perf.Traffic.Large;
import io.tidegate.cli.perf.Traffic.Small;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class MeasuresTest {
    @Test
    void percentilesAreByNearestRank() {
        long[] descending = LongStream.range(0, 2000).map(i -> 2000 - i).toArray();
        assertThat(Latency.of(descending)).isEqualTo(new Latency(2000, 1000, 1800, 1980, 1998, 2000));
        assertThat(Latency.of(new long[] {7})).isEqualTo(new Latency(1, 7, 7, 7, 7, 7));
    }

    @Test
    void anEventThatIsDamagedOrOutOfOrderFailsItsCheck() {
        Small good = Small.of(5);
        good.check(5);
        assertThatThrownBy(() -> good.check(4)).hasMessage("event 5 arrived in place of event 4");
        assertThatThrownBy(() -> Small.of(0).check(4)).hasMessageContaining("a second perf");
        assertThatThrownBy(() -> new Small(5, good.a(), good.b(), good.c() ^ 1).check(5))
                .hasMessageContaining("event 5 arrived damaged");
    }

    @Test
    void aBlockWithAWrongLastByteFailsItsCheck() {
        try (var cm = ConnectionManager.open(AttrList.parse("auth=none"));
                Block block = cm.allocate(Traffic.BLOCK_BYTES)) {
            block.put(block.length() - 1, new byte[] {1});
            var large = new Large(0, Checksum.of(block), block);
            large.check(0);
            block.put(block.length() - 1, new byte[] {2});
            assertThatThrownBy(() -> large.check(0)).hasMessageContaining("block 0 arrived damaged");
        }
    }
}
