package io.tidegate.cli.stream;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;

class TallyTest {
    private final Queue<Runnable> pauses = new ArrayDeque<>();
    private final List<Long> reports = new ArrayList<>();
    private final Tally tally = new Tally(pauses::add, reports::add);

    @Test
    void theFirstCountIsReportedAtOnceAndTheRestOnceAPause() {
        tally.add(1);
        tally.add(2);
        tally.add(3);
        assertThat(reports).containsExactly(1L);

        pauses.remove().run();
        tally.add(4);
        assertThat(reports).containsExactly(1L, 5L);
    }

    @Test
    void aCountAfterAQuietPauseIsReportedAtOnce() {
        tally.add(1);
        pauses.remove().run();
        assertThat(pauses).isEmpty();

        tally.add(2);
        assertThat(reports).containsExactly(1L, 2L);
    }

    @Test
    void flushingReportsWhatIsLeftOnlyOnce() {
        tally.add(1);
        tally.add(2);
        tally.flush();
        pauses.remove().run();
        assertThat(reports).containsExactly(1L, 2L);
    }
}
