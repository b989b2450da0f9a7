package io.tidegate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RangesTest {
    @Test
    void aColumnHasItsLengthAndItsEnd() {
        Ranges column = Ranges.of(16, 8).repeat(10, 80);

        assertThat(column.length()).isEqualTo(80);
        assertThat(column.end()).isEqualTo(16 + 9 * 80 + 8);
    }

    @Test
    void runsThatTouchAreJoined() {
        assertThat(Ranges.of(4, 8).repeat(3, 8).repeat(1, 0).repeat(2, 24).repeat(2, 100))
                .isEqualTo(Ranges.of(4, 48).repeat(2, 100));
    }

    @ParameterizedTest
    @CsvSource({
        "-1, 8, 1, 8, no block has 8 bytes at offset -1",
        "0, -8, 1, 8, no block has -8 bytes",
        "9223372036854775807, 1, 1, 8, no block has 1 bytes",
        "0, 8, 0, 8, repeated 0 times",
        "0, 8, 2, 7, would overlap at a stride of 7",
        "0, 8, 2, -8, would overlap",
        "0, 8, 4611686018427387904, 16, no block has room"
    })
    void whatNoBlockCanHaveIsRefused(long offset, long run, long count, long stride, String message) {
        assertThatThrownBy(() -> Ranges.of(offset, run).repeat(count, stride))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message);
    }

    @Test
    void eightStridesAreTheMost() {
        Ranges ranges = Ranges.of(0, 1);
        for (int level = 0; level < 8; level++) {
            ranges = ranges.repeat(2, ranges.end() + 1);
        }
        Ranges full = ranges;

        assertThat(full.length()).isEqualTo(256);
        assertThatThrownBy(() -> full.repeat(2, full.end() + 1)).hasMessageContaining("8 strides, not 9");
    }
}
