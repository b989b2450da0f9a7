package io.tidegate.internal.channel.receive;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HandlerClockTest {
    private long now = 1000;
    private final HandlerClock clock = new HandlerClock(() -> now);

    @Test
    void timeCountsFromTheFirstQuestionAlsoInAHandlerThatIsStuck() {
        long stuck = clock.begin();
        now += 400;
        assertThat(clock.nanos()).isZero();
        now += 40;
        assertThat(clock.nanos()).isEqualTo(40);
        clock.end(stuck);

        now += 4000;
        long spell = clock.begin();
        now += 8;
        clock.end(spell);
        now += 4000;
        assertThat(clock.nanos()).isEqualTo(48);
    }
}
