package io.tidegate.stone;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.DeadlineException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WiringTest extends GraphFixture {
    private Pipe<Integer, Integer> pass(String name) {
        return graph.filter(name, number -> true);
    }

    @Test
    void aCycleIsRefused() {
        var first = pass("first");
        var second = first.to(pass("second"));
        assertThatThrownBy(() -> second.to(first)).hasMessageContainingAll("'second'", "'first'", "cycle");
        assertThatThrownBy(() -> first.to(first)).hasMessageContaining("cycle");
    }

    @Test
    void aFunctionThatFeedsItsOwnEntryFails() {
        numbers.to(graph.terminal("again", number -> numbers.submit(number)));
        graph.start();
        assertThatThrownBy(() -> submit(1)).hasMessageContaining("cycle");
    }

    @Test
    void anUnwiredOutputIsRefusedAtTheStartAndWhileRunning() {
        var loose = numbers.to(pass("loose"));
        assertThatThrownBy(graph::start).hasMessageContainingAll("filter 'loose'", "not wired");
        assertThatThrownBy(() -> submit(0)).hasMessageContaining("has not started");
        loose.to(collect());
        graph.start();
        assertThatThrownBy(() -> loose.to(pass("late"))).hasMessageContainingAll("filter 'late'", "not wired");
        submit(1);
        assertThat(seen).containsExactly(1);
    }

    @Test
    void aStoneOfAnotherGraphIsRefused() {
        try (var other = new Graph()) {
            assertThatThrownBy(() -> numbers.to(other.store("far", 1))).hasMessageContaining("another graph");
        }
    }

    @Test
    void aStoneEndsOnlyWithItsLastInput() {
        Entry<Integer> more = graph.entry("more");
        more.to(numbers.to(graph.store("last", 9))).to(collect());
        graph.start();
        submit(1);
        numbers.end();
        assertThatThrownBy(() -> graph.awaitEnd(MOMENT)).isInstanceOf(DeadlineException.class);
        more.submit(2);
        assertThat(seen).isEmpty();
        more.end();
        graph.awaitEnd(PATIENCE);
        assertThat(seen).containsExactly(1, 2);
    }

    @Test
    void aFrozenStoneHoldsBackEventsAndTheEnd() {
        Sink<Object> last = numbers.to(collect());
        graph.start();
        last.freeze();
        var submitted = inBackground(() -> submit(1));
        patiently().until(() -> numbers.lock.holder() != null);
        assertThatThrownBy(() -> numbers.drain(MOMENT)).isInstanceOf(DeadlineException.class);
        assertThat(seen).isEmpty();
        last.thaw();
        assertThat(submitted).succeedsWithin(PATIENCE);
        numbers.end();
        assertThatThrownBy(() -> graph.awaitEnd(MOMENT)).hasMessageContaining("entry 'numbers', which is frozen");
        numbers.thaw();
        graph.awaitEnd(PATIENCE);
        assertThat(seen).containsExactly(1);
    }

    @Test
    void removingTheLastRunningSourceLeavesWhatItFedOpenForAReplacement() {
        Sink<Object> last = numbers.to(collect());
        Entry<Integer> old = graph.entry("old");
        old.to(last);
        graph.start();
        numbers.end();
        assertThatThrownBy(() -> graph.awaitEnd(MOMENT)).isInstanceOf(DeadlineException.class);

        old.remove(PATIENCE);

        Entry<Integer> replacement = graph.entry("new");
        replacement.to(last);
        graph.start();
        replacement.submit(7);
        replacement.end();
        graph.awaitEnd(PATIENCE);
        assertThat(seen).containsExactly(7);
    }

    @Test
    void aStoneThatIsStillFedCannotBeRemoved() {
        Sink<Object> last = numbers.to(collect());
        assertThatThrownBy(() -> last.remove(PATIENCE)).hasMessageContaining("entry 'numbers' is wired to it");
    }

    @Test
    void replacingAStoneUnderFlowLosesAndReordersNothing() {
        var order = new Order();
        Sink<Integer> last = graph.terminal("check", number -> order.check(number));
        var current = new ArrayDeque<>(List.of(numbers.to(pass("first"))));
        current.element().to(last);
        flowWhile(order, () -> {
            var next = pass("next");
            next.to(last);
            current.add(numbers.to(next));
            current.remove().remove(PATIENCE);
        });
    }

    @Test
    void replacingADrainedStoreUnderFlowLosesAndReordersNothing() {
        var order = new Order();
        Sink<Integer> last = graph.terminal("check", number -> order.check(number));
        var current = new ArrayDeque<Store<Integer>>();
        current.add(numbers.to(graph.store("first", 7)));
        current.element().to(last);
        flowWhile(order, () -> {
            Store<Integer> next = graph.store("next", 7);
            next.to(last);
            numbers.drain(PATIENCE);
            long before = order.count.get();
            Store<Integer> old = current.remove();
            int kept = old.size();
            current.add(numbers.to(next));
            old.remove(PATIENCE);
            assertThat(order.count).hasValue(before + kept);
            numbers.thaw();
        });
    }

    /** Makes a change again and again, with progress in between, while two threads submit their own numbers. */
    private void flowWhile(Order order, Runnable change) {
        graph.start();
        var running = new AtomicBoolean(true);
        var sent = new AtomicLong();
        List<CompletableFuture<Void>> senders = IntStream.of(0, 1)
                .mapToObj(parity -> inBackground(() -> {
                    for (int i = parity; i < 1_000_000_000 && running.get(); i += 2) {
                        numbers.submit(i);
                        sent.incrementAndGet();
                    }
                }))
                .toList();
        try {
            for (int round = 0; round < 150; round++) {
                long before = sent.get();
                patiently().until(() -> sent.get() > before + 20);
                change.run();
            }
        } finally {
            running.set(false);
        }
        senders.forEach(sender -> assertThat(sender).succeedsWithin(PATIENCE));
        finish();
        assertThat(order.count).hasValue(sent.get());
    }

    /** Expects the even numbers in order, and the odd ones. */
    private static final class Order {
        final AtomicLong count = new AtomicLong();
        private final int[] next = {0, 1};

        void check(int number) {
            assertThat(number).isEqualTo(next[number % 2]);
            next[number % 2] += 2;
            count.incrementAndGet();
        }
    }
}
