package io.tidegate.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class LifelineTest {
    private static final long SECOND = 1_000_000_000;

    private final Lifeline lifeline = new Lifeline(null, Duration.ofMinutes(1), Duration.ofSeconds(8), 0);

    @Test
    void aPauseNearThePeersTimeoutCountsOnceWhetherOrNotTheNextBeatHasRun() {
        lifeline.beatFindsSilence(SECOND);
        assertThat(lifeline.longPauses(4 * SECOND)).isZero();
        assertThat(lifeline.longPauses(6 * SECOND)).isOne();

        lifeline.beatFindsSilence(6 * SECOND);
        assertThat(lifeline.longPauses(7 * SECOND)).isOne();
        assertThat(lifeline.longPauses(20 * SECOND)).isEqualTo(2);
    }
}
