package io.tidegate.internal.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ConsumerRateTest {
    private static final long MEGABYTE = 1_000_000;
    private static final long MILLISECOND = 1_000_000;

    private final ConsumerRate rate = new ConsumerRate();

    @Test
    void aConsumerThatHasFinishedNothingIsNotFast() {
        assertThat(rate.nanosLeft(-MILLISECOND)).isZero();
        assertThat(rate.nanosLeft(MILLISECOND)).isZero();
    }

    @Test
    void aSlowConsumerIsOutrunBetweenItsEvents() {
        for (long now = 0; now < 100 * MILLISECOND; now += 2 * MILLISECOND) {
            rate.finished(MEGABYTE, now);
            assertThat(rate.nanosLeft(now + MILLISECOND)).isZero();
        }
    }

    @Test
    void aFastConsumerOutlastsAPauseButNotAStall() {
        for (long now = 0; now <= 100 * MILLISECOND; now += MILLISECOND / 10) {
            rate.finished(MEGABYTE, now);
        }
        assertThat(rate.nanosLeft(103 * MILLISECOND)).isPositive();
        assertThat(rate.nanosLeft(105 * MILLISECOND)).isZero();
    }
}
