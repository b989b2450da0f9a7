package io.tidegate.stone;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ClosedException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MultiInputTest extends GraphFixture {
    private final MultiInput<String> zip = graph.multiInput("zip");
    private final Inlet<Integer> left = zip.inlet("left", 2);
    private final Inlet<String> right = zip.inlet("right", 2);

    MultiInputTest() {
        zip.onChange(() -> {
            while (left.size() > 0 && right.size() > 0) {
                zip.emit(left.take() + right.take());
            }
        });
        zip.to(collect());
    }

    private Entry<String> startWithWords() {
        Entry<String> words = graph.entry("words");
        numbers.to(left);
        words.to(right);
        graph.start();
        return words;
    }

    @Test
    void aFullQueueSuspendsOnlyItsOwnInput() {
        Entry<String> words = startWithWords();
        submit(1, 2);
        var third = inBackground(() -> submit(3));
        assertWaits(third);
        words.submit("a");
        assertThat(third).succeedsWithin(PATIENCE);
        words.submit("b");
        words.submit("c");
        words.end();
        finish();
        assertThat(seen).containsExactly("1a", "2b", "3c");
    }

    @Test
    void twoRacingInputsArePairedInOrder() {
        Entry<String> words = startWithWords();
        var other = inBackground(() -> {
            IntStream.range(0, 5_000).forEach(i -> words.submit("/" + i));
            words.end();
        });
        submit(IntStream.range(0, 5_000).toArray());
        finish();
        assertThat(other).succeedsWithin(PATIENCE);
        assertThat(seen)
                .isEqualTo(IntStream.range(0, 5_000).mapToObj(i -> i + "/" + i).toList());
    }

    @Test
    void eventsThatCanNeverMatchAreFailures() {
        Entry<String> words = startWithWords();
        submit(1, 2);
        words.end();
        assertThatThrownBy(() -> submit(3)).hasMessageContaining("inlet 'left' of multi-input 'zip' is full");
        assertThatThrownBy(this::finish).hasMessageContaining("2 events unmatched");
        graph.awaitEnd(PATIENCE);
    }

    @Test
    void aSourceThatFeedsBothInletsFailsRatherThanWaitForItself() {
        Router<Integer, Boolean> router = numbers.to(graph.router("sign", number -> number > 0));
        router.route(true).to(left);
        router.route(false).to(graph.transform("word", number -> "" + number)).to(right);
        graph.start();
        submit(1, 2);
        assertThatThrownBy(() -> submit(3)).hasMessageContaining("is full");
        submit(-1, -2);
        assertThat(seen).containsExactly("1-1", "2-2");
    }

    @Test
    void theMatcherSeesOneInletEndWhileAnotherGoesOn() {
        zip.onChange(() -> {
            while (right.hasEnded() && left.size() > 0) {
                zip.emit("alone " + left.take(left.size() - 1));
            }
        });
        Entry<String> words = startWithWords();
        submit(1, 2);
        words.end();
        submit(3);
        assertThat(seen).containsExactly("alone 2", "alone 1", "alone 3");
        assertThatThrownBy(left::take).hasMessageContaining("only the matcher");
    }

    @Test
    void closingWakesAnEventThatWaitsForRoom() {
        startWithWords();
        submit(1, 2);
        var third = inBackground(() -> submit(3));
        assertWaits(third);
        assertThatThrownBy(graph::close).hasMessageContaining("still held 2 events");
        assertThat(third).failsWithin(PATIENCE).withThrowableThat().withCauseInstanceOf(ClosedException.class);
    }
}
