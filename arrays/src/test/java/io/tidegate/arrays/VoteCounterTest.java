package io.tidegate.arrays;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class VoteCounterTest {
    private final VoteCounter counter = new VoteCounter("analysis", 3);

    @Test
    void aRoundEndsWithItsLastRankAndOneMayAskAgain() {
        var round = counter.propose("run", 4);
        assertThat(propose(1, "a", 7)).isSameAs(round);
        assertThat(propose(1, "a", 7)).isNotDone();
        assertThat(counter.lack()).startsWith("rank 2 of reader analysis");
        assertThatThrownBy(() -> propose(1, "b", 7)).hasMessage("two processes are rank 1 of reader analysis");

        assertThat(propose(2, "c", 5)).isCompletedWithValue(new StepVote.Result(1, 4, 7));
        assertThat(counter.propose("run", 7)).isNotDone();
    }

    @Test
    void aRankThatLeavesDecidesThisRoundAndAllLaterOnes() {
        var left = StepVote.Result.CUT_SHORT;
        var round = counter.propose("run", 4);

        assertThat(propose(2, "c", StepVote.LEFT)).isCompletedWithValue(left);

        assertThat(round).isCompletedWithValue(left);
        assertThat(propose(1, "a", 4)).isCompletedWithValue(left);
    }

    @Test
    void aWatchIsAnsweredAtTheCloseWithTheLastResult() {
        var watch = propose(1, "a", StepVote.WATCH);
        var round = counter.propose("run", 4);
        propose(1, "a", 4);
        propose(2, "b", 4);
        assertThat(watch).isNotDone();

        counter.close();

        assertThat(watch).isCompletedWithValue(round.join());
    }

    @Test
    void ranksWithDifferentPlansFail() {
        var round = counter.propose("run [a, b]", 0);

        propose(1, "a", 0);

        assertThatThrownBy(round::join).hasMessageContaining("rank 1 reads run, and rank 0 reads run [a, b]");
    }

    private CompletableFuture<StepVote.Result> propose(int rank, String id, long step) {
        return counter.count(new StepVote.Proposal(rank, 3, id, "run", step));
    }
}
