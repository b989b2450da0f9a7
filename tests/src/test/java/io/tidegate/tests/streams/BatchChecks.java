package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tidegate.BatchException;
import io.tidegate.DeadlineException;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Rig;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** {@code submitAll} does what submitting one by one would, and says how far it came. */
interface BatchChecks {
    /** Number 13 cannot be read if its text is "unlucky". */
    record Line(int number, String text) {
        @Override
        public String text() {
            if (number == 13 && text.equals("unlucky")) {
                throw new IllegalStateException("not this one");
            }
            return text;
        }
    }

    @Test
    default void eventsOfEverySizeArriveInOrderWithTheirSequences(Rig rig) {
        var pair = rig.pair();
        List<Line> seen = new ArrayList<>();
        Subscription<Line> lines = pair.receiver()
                .subscribe("lines", Line.class, AttrList.parse("queue=64KiB"))
                .onEvent((line, info) -> seen.add(new Line((int) info.sequence(), line.text())));
        Publication<Line> publication = pair.publish("lines", Line.class);
        List<Line> sent = IntStream.rangeClosed(1, 5000)
                .mapToObj(n -> new Line(n, n + "x".repeat(n % 1000 == 0 ? 100_000 : n % 7 * 40)))
                .toList();

        assertThat(publication.submitAll(List.of())).isZero();
        assertThat(publication.submitAll(sent.subList(0, 10))).isEqualTo(10);
        assertThat(publication.submitAll(sent.subList(10, 5000))).isEqualTo(5000);
        publication.end();
        lines.awaitEnd(PATIENCE);

        assertThat(seen).isEqualTo(sent);
    }

    @Test
    default void aFullSubscriberStopsABatchWithinItsQueueAndTheCountIsExact(Rig rig) {
        var pair = rig.pair("submit-timeout=100ms", "");
        Subscription<Line> lines = pair.receiver()
                .subscribe("lines", Line.class, AttrList.parse("queue=4KiB"))
                .open();
        Publication<Line> publication = pair.publish("lines", Line.class);

        BatchException failure = catchThrowableOfType(BatchException.class, () -> publication.submitAll(lines("full")));

        assertThat(failure).hasCauseInstanceOf(DeadlineException.class);
        assertThat(failure.sent()).as("4 KiB of 32-byte records").isEqualTo(128);
        assertHolds(publication, lines, lines("full").subList(0, failure.sent()));
    }

    @Test
    default void anEventThatCannotBeEncodedStopsTheBatchJustThere(Rig rig) {
        var pair = rig.pair();
        Subscription<Line> lines =
                pair.receiver().subscribe("lines", Line.class).open();
        Publication<Line> publication = pair.publish("lines", Line.class);

        assertThatThrownBy(() -> publication.submitAll(Arrays.asList(new Line(1, ""), null)))
                .isInstanceOf(NullPointerException.class);
        assertThatThrownBy(() -> publication.submitAll(lines("unlucky")))
                .isInstanceOf(BatchException.class)
                .hasMessageContainingAll("the first 12 of 1000", "not this one");

        assertHolds(publication, lines, lines("unlucky").subList(0, 12));
    }

    private static List<Line> lines(String text) {
        return IntStream.rangeClosed(1, 1000).mapToObj(n -> new Line(n, text)).toList();
    }

    private static void assertHolds(Publication<Line> publication, Subscription<Line> lines, List<Line> expected) {
        publication.end();
        List<Line> seen = new ArrayList<>();
        for (Line line = lines.next(PATIENCE); line != null; line = lines.next(PATIENCE)) {
            seen.add(line);
        }
        assertThat(seen).isEqualTo(expected);
    }
}
