package io.tidegate.arrays;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Receipt;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WholeStepsTest {
    private final WholeSteps steps = new WholeSteps("run");
    private final Set<String> held = new TreeSet<>();

    @Test
    void exactlyTheStepsThatEveryWriterSentComeOutHoweverTheyInterleave() {
        var random = new SplittableRandom(1);
        for (int history = 0; history < 500; history++) {
            var aligned = new WholeSteps("run");
            int ranks = 1 + random.nextInt(4);
            List<ArrayDeque<Long>> sent = new ArrayList<>();
            Set<Long> common = new TreeSet<>(LongStream.range(0, 30).boxed().toList());
            for (int rank = 0; rank < ranks; rank++) {
                sent.add(new ArrayDeque<>(LongStream.range(0, 30)
                        .filter(step -> random.nextInt(5) > 0)
                        .boxed()
                        .toList()));
                common.retainAll(sent.get(rank));
            }

            List<Long> whole = new ArrayList<>();
            long[] last = LongStream.generate(() -> -1).limit(ranks).toArray();
            while (sent.stream().anyMatch(line -> !line.isEmpty()) || aligned.isWhole()) {
                int rank = random.nextInt(ranks);
                Long step = sent.get(rank).poll();
                if (step != null) {
                    aligned.add(piece(step, rank, ranks, step - last[rank] - 1), false, "p");
                    last[rank] = step;
                }
                if (aligned.isWhole() && random.nextBoolean()) {
                    WholeSteps.Whole taken = aligned.take();
                    assertThat(taken.pieces()).allMatch(it -> it.piece().step() == taken.number());
                    assertThat(taken.missed())
                            .isEqualTo(taken.number() - (whole.isEmpty() ? 0 : whole.get(whole.size() - 1) + 1));
                    whole.add(taken.number());
                    taken.pieces().forEach(it -> it.receipt().done());
                }
            }
            aligned.clear();

            assertThat(whole).containsExactlyElementsOf(common);
            assertThat(held).isEmpty();
        }
    }

    @Test
    void aPieceIsLetGoAsSoonAsAnotherWriterHasPassedItsStep() {
        steps.add(piece(3, 0, 3, 0), false, "p");
        steps.add(piece(4, 0, 3, 0), false, "p");
        steps.add(piece(4, 1, 3, 0), false, "p");

        assertThat(held).containsExactly("0/4", "1/4");
        assertThat(steps.lack()).isEqualTo("step 4 of stream run lacks writer 2 of 3");
    }

    @Test
    void aPieceThatComesAgainTakesTheFirstOnesPlace() {
        steps.add(piece(0, 0, 1, 0), false, "p");
        steps.take().pieces().get(0).receipt().done();
        steps.add(piece(1, 0, 1, 0), false, "p");
        WholeSteps.Held again = piece(1, 0, 1, 0);

        steps.add(piece(0, 0, 1, 0), true, "p");
        steps.add(again, true, "p");

        assertThat(steps.take()).isEqualTo(new WholeSteps.Whole(1, List.of(again), 0));
    }

    @ParameterizedTest
    @CsvSource({
        "5, 0, 2, sent step 5 after step 5",
        "0, 0, 2, began again",
        "6, 1, 3, there are 3 writers",
        "6, 2, 2, cannot be"
    })
    void writersThatContradictEachOtherAreAnError(long step, int rank, int ranks, String message) {
        steps.add(piece(5, 0, 2, 0), false, "first");

        assertThatThrownBy(() -> steps.add(piece(step, rank, ranks, 0), false, "second"))
                .hasMessageContainingAll("at second", message);
    }

    private WholeSteps.Held piece(long step, int rank, int ranks, long missed) {
        String name = rank + "/" + step;
        held.add(name);
        var receipt = new Receipt() {
            @Override
            public void done() {
                held.remove(name);
            }

            @Override
            public void fail(Throwable cause) {
                throw new AssertionError(cause);
            }
        };
        return new WholeSteps.Held(new Piece(step, rank, ranks, 0, List.of(), List.of()), receipt, missed);
    }
}
