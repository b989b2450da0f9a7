package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.SubscriberStatistics;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Rig;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Many threads on one publication. */
interface SubmitterChecks {
    record Turn(int thread, int number) {}

    @Test
    default void submittersOnEveryPathKeepTheirOrderAndTheAccountsAddUpMeanwhile(Rig rig) {
        int threads = 3;
        int each = 30_000;
        var publisher = rig.manager("");
        var turns = publisher.publish("turns", Turn.class);
        var subscription = rig.manager("")
                .subscribe("turns", Turn.class)
                .from(rig.listen(publisher))
                .open();
        AttrList marked = AttrList.parse("marked=true");
        var submitters = IntStream.range(0, threads)
                .mapToObj(thread -> CompletableFuture.runAsync(
                        () -> {
                            for (int number = 0; number < each; number++) {
                                turns.submit(new Turn(thread, number), number % 50 == 0 ? marked : AttrList.empty());
                            }
                        },
                        work -> new Thread(work).start()))
                .toArray(CompletableFuture[]::new);

        int[] expected = new int[threads];
        for (int sequence = 1; sequence <= threads * each; sequence++) {
            Turn turn = subscription.next(PATIENCE);
            assertThat(turn.number()).isEqualTo(expected[turn.thread()]++);
            assertThat(subscription.info().sequence()).isEqualTo(sequence);
            assertThat(subscription.info().attributes().isEmpty()).isEqualTo(turn.number() % 50 != 0);
            if (sequence % 100 == 0) {
                SubscriberStatistics account = turns.statistics().get(0);
                assertThat(account.submitted()).isEqualTo(account.delivered() + account.queued());
            }
        }
        assertThat(CompletableFuture.allOf(submitters)).succeedsWithin(PATIENCE);
    }
}
