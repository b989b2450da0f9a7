package io.tidegate.arrays;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class BoxTest {
    @Test
    void aStridedBoxKeepsItsGridWithinAnother() {
        Box every3rd = Box.of(new long[] {1, 0}, new long[] {10, 4}, new long[] {3, 1});

        assertThat(every3rd.within(Box.of(new long[] {5, 2}, new long[] {9, 100})))
                .hasToString("[7:14:3, 2:4]");
        assertThat(every3rd.within(Box.of(new long[] {5, 0}, new long[] {2, 4})).cells())
                .isZero();
    }

    @Test
    void whatIsNoBoxIsRefused() {
        assertThatThrownBy(() -> Box.of(new long[1], new long[2])).hasMessageContaining("different number");
        assertThatThrownBy(() -> Box.whole(new long[9])).hasMessageContaining("more than 8 dimensions");
        assertThatThrownBy(() -> Box.whole(4, -1)).hasMessageContaining("0 or more");
        assertThatThrownBy(() -> Box.whole(1L << 32, 1L << 32)).hasMessageContaining("too large");
    }
}
