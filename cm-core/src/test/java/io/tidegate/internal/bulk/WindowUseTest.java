package io.tidegate.internal.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.attr.AttrList;
import io.tidegate.schedule.Schedule;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class WindowUseTest {
    private static final long MILLI = 1_000_000;
    private static final Schedule A_FIFTH = Schedule.from(AttrList.parse("pull.period=100ms, pull.windows=0ms..20ms"));

    private final WindowUse use = new WindowUse(10 * MILLI);

    @Test
    void onlyTheOpenPartsOfWindowsAreCountedHoweverOftenItLooks() {
        assertThat(use.openNanos(A_FIFTH, 15 * MILLI)).isEqualTo(5 * MILLI);
        assertThat(use.openNanos(A_FIFTH, 90 * MILLI)).isEqualTo(10 * MILLI);
        assertThat(use.openNanos(A_FIFTH, 305 * MILLI)).isEqualTo(55 * MILLI);
        assertThat(use.openNanos(Schedule.from(AttrList.empty()), 405 * MILLI)).isEqualTo(155 * MILLI);
    }

    @Test
    void aYearOfWindowsIsEstimatedFromItsStart() {
        long year = Duration.ofDays(365).toNanos();
        assertThat((double) use.openNanos(A_FIFTH, year) / year).isBetween(0.199, 0.201);
    }

    @Test
    void aChunkThatIsStillInFlightCounts() {
        use.began(10);
        use.ended(30);
        use.began(100);
        assertThat(use.busyNanos(105, true)).isEqualTo(25);
    }
}
