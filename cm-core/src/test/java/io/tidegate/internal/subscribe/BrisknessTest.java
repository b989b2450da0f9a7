package io.tidegate.internal.subscribe;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BrisknessTest {
    private static final long MEGABYTE = 1_000_000;
    private static final long MILLISECOND = 1_000_000;

    private final Briskness briskness = new Briskness();

    @Test
    void aConsumerThatHasFinishedNothingIsNotBrisk() {
        assertThat(briskness.nanosLeft(-MILLISECOND)).isZero();
        assertThat(briskness.nanosLeft(MILLISECOND)).isZero();
    }

    @Test
    void aSlowConsumerIsOutrunBetweenItsEvents() {
        for (long now = 0; now < 100 * MILLISECOND; now += 2 * MILLISECOND) {
            briskness.finished(MEGABYTE, now);
            assertThat(briskness.nanosLeft(now + MILLISECOND)).isZero();
        }
    }

    @Test
    void aFastConsumerOutlastsAPauseButNotAStall() {
        for (long now = 0; now <= 100 * MILLISECOND; now += MILLISECOND / 10) {
            briskness.finished(MEGABYTE, now);
        }
        assertThat(briskness.nanosLeft(103 * MILLISECOND)).isPositive();
        assertThat(briskness.nanosLeft(105 * MILLISECOND)).isZero();
    }
}
