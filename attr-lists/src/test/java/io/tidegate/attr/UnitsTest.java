package io.tidegate.attr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnitsTest {
    @ParameterizedTest
    @CsvSource({
        "0, 0, 0 B",
        "1023B, 1023, 1023 B",
        "2kB, 2000, 1.95 KiB",
        "2 KB, 2000, 1.95 KiB",
        "1MB, 1000000, 976.56 KiB",
        "0.1MiB, 104858, 102.4 KiB",
        "1073741823, 1073741823, 1 GiB",
        "1.5GiB, 1610612736, 1.5 GiB",
        "3GB, 3000000000, 2.79 GiB",
        "1TB, 1000000000000, 931.32 GiB",
        "2TiB, 2199023255552, 2 TiB"
    })
    void sizesAreReadAndShown(String text, long bytes, String shown) {
        assertThat(Units.parseSize(text)).isEqualTo(bytes);
        assertThat(Units.formatSize(bytes)).isEqualTo(shown);
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0, 0 s",
        "7ns, 7, 7 ns",
        "1500us, 1500000, 1.5 ms",
        ".3 s, 300000000, 300 ms",
        "2m, 120000000000, 2 min",
        "90min, 5400000000000, 1.5 h",
        "1d, 86400000000000, 1 d",
        "forever, 9223372036854775807, forever"
    })
    void durationsAreReadAndShown(String text, long nanos, String shown) {
        assertThat(Units.parseDuration(text)).isEqualTo(Duration.ofNanos(nanos));
        assertThat(Units.formatDuration(Duration.ofNanos(nanos))).isEqualTo(shown);
    }

    @ParameterizedTest
    @CsvSource({
        "-1, negative",
        "'', expected a size",
        "1mib, did you mean 'MiB'",
        "1Gb, unknown unit",
        "0.5, less than one",
        "8388608TiB, too large"
    })
    void badSizesSayWhy(String text, String problem) {
        assertThatThrownBy(() -> Units.parseSize(text))
                .isInstanceOf(AttrException.class)
                .hasMessageContaining(problem);
    }

    @ParameterizedTest
    @CsvSource({"5, needs a unit", "-1s, negative", "1w, unknown unit", "0.1ns, less than one", "999999d, too large"})
    void badDurationsSayWhy(String text, String problem) {
        assertThatThrownBy(() -> Units.parseDuration(text))
                .isInstanceOf(AttrException.class)
                .hasMessageContaining(problem);
    }
}
