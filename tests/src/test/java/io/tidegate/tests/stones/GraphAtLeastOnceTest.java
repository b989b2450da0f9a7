package io.tidegate.tests.stones;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.HandlerException;
import io.tidegate.PeerLostException;
import io.tidegate.Receipt;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.stone.Graph;
import io.tidegate.stone.Inlet;
import io.tidegate.stone.MultiInput;
import io.tidegate.stone.Sink;
import io.tidegate.stone.Source;
import io.tidegate.stone.Split;
import io.tidegate.stone.Store;
import io.tidegate.tests.support.ThreeManagers;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class GraphAtLeastOnceTest extends ThreeManagers {
    private final Graph graph = new Graph();

    @AfterEach
    void closeGraph() {
        graph.close();
    }

    private Source<Item> source(String settings) {
        return graph.source("in", input("delivery=at-least-once, subscriber=middle" + settings));
    }

    private Sink<Item> bridge(String stream) {
        return graph.bridge(stream, middle.publish(stream, Item.class));
    }

    @Test
    void anEventIsAcknowledgedOnlyOnceEveryBridgesSubscribersHaveHandledIt() {
        Subscription<Item> left = output("left");
        Subscription<Item> right = output("right");
        Split<Item> both = source("").to(graph.<Item>split("both"));
        both.branch("left").to(bridge("left"));
        both.branch("right").to(bridge("right"));
        graph.start();

        long sequence = submit(1, 1);
        left.next(PATIENCE);
        left.acknowledge();
        right.next(PATIENCE);
        assertUnhandled(sequence);

        right.acknowledge();
        upstream.awaitHandled(sequence, PATIENCE);
    }

    @Test
    void anAggregateKeepsItsEventsUnhandledUntilItsResultIsAndEmitsTheRestAtTheEnd() {
        Subscription<Item> downstream = output("out");
        MultiInput<Item> sum = graph.multiInput("sum");
        Inlet<Item> items = source("").to(sum.<Item>inlet("items", 3));
        sum.onChange(() -> {
            if (items.size() == 3 || (items.hasEnded() && items.size() > 0)) {
                sum.emit(new Item(IntStream.range(0, items.size())
                        .map(i -> items.take().number())
                        .sum()));
            }
        });
        sum.to(bridge("out"));
        graph.start();

        long last = submit(1, 5);
        assertThat(downstream.next(PATIENCE).number()).isEqualTo(6);
        assertUnhandled(1);
        downstream.acknowledge();
        upstream.awaitHandled(3, PATIENCE);
        upstream.end();
        assertThat(downstream.next(PATIENCE).number()).isEqualTo(9);
        assertUnhandled(4);

        assertThat(downstream.next(PATIENCE)).isNull();
        graph.awaitEnd(PATIENCE);
        graph.close();
        upstream.awaitHandled(last, PATIENCE);
    }

    @Test
    void theEndReachesASubscriberThatKeepsItsReceiptsUntilThen() {
        List<Receipt> receipts = new CopyOnWriteArrayList<>();
        Subscription<Item> downstream = middle.receiver()
                .subscribe("out", Item.class, AttrList.parse("delivery=at-least-once"))
                .onEvent((item, info) -> receipts.add(info.defer()));
        source("").to(graph.<Item>store("last", 2)).to(bridge("out"));
        graph.start();
        long last = submit(1, 5);
        upstream.end();

        assertThat(downstream.whenDelivered()).succeedsWithin(PATIENCE);
        assertUnhandled(1);
        assertThat(receipts).hasSize(5).allSatisfy(Receipt::done);

        graph.awaitEnd(PATIENCE);
        upstream.awaitHandled(last, PATIENCE);
    }

    @Test
    void storedEventsThatComeAgainAfterABreakAreNotStoredTwice() {
        Subscription<Item> downstream = output("out");
        Store<Item> store = source("").to(graph.<Item>store("last", 10));
        store.to(bridge("out"));
        graph.start();
        submit(1, 3);
        patiently().until(() -> store.size() == 3);

        line.cut();
        long last = submit(4, 4);
        upstream.end();

        assertThat(numbersAndGaps(downstream)).containsExactly(1, 2, 3, 4);
        graph.awaitEnd(PATIENCE);
        upstream.awaitHandled(last, PATIENCE);
    }

    @Test
    void aLongStreamGetsThroughWholeThoughItsLinkKeepsBreaking() {
        Set<Integer> numbers = ConcurrentHashMap.newKeySet();
        Subscription<Item> downstream =
                middle.receiver().subscribe("out", Item.class).onEvent(item -> numbers.add(item.number()));
        source("").to(graph.<Item>store("last", 50)).to(bridge("out"));
        graph.start();

        for (int first = 1; first < 20_000; first += 4000) {
            submit(first, first + 3999);
            upstream.awaitHandled(first, PATIENCE);
            line.cut();
        }
        upstream.end();

        downstream.awaitEnd(PATIENCE);
        graph.awaitEnd(PATIENCE);
        upstream.awaitHandled(20_000, PATIENCE);
        assertThat(numbers).hasSize(20_000);
    }

    @Test
    void aStoneThatThrowsOnceGetsTheEventAgainAndTheStreamStaysWhole() {
        Subscription<Item> downstream = output("out");
        var calls = new AtomicInteger();
        source("")
                .to(graph.filter("flaky", (Item item) -> 1 / calls.getAndIncrement() >= 0))
                .to(bridge("out"));
        graph.start();

        upstream.reportGap(5, false);
        long last = submit(1, 2);
        upstream.end();

        assertThat(numbersAndGaps(downstream)).containsExactly(-5, 1, 2);
        graph.awaitEnd(PATIENCE);
        upstream.awaitHandled(last, PATIENCE);
    }

    @Test
    void aStoredEventThatFailsIsReportedAndNotTheOneThatPushedItOut() {
        source(", retries=0")
                .to(graph.<Item>store("last", 1))
                .to(graph.terminal(
                        "divide", (Item item) -> assertThat(item.number()).isNotEqualTo(1)));
        graph.start();

        long last = submit(1, 2);
        upstream.end();

        assertThatThrownBy(() -> graph.awaitEnd(PATIENCE)).isInstanceOf(HandlerException.class);
        graph.awaitEnd(PATIENCE);
        assertThatThrownBy(() -> upstream.awaitHandled(1, PATIENCE))
                .hasMessageContaining("event 1 ", "terminal 'divide'");
        upstream.awaitHandled(last, PATIENCE);
    }

    @Test
    void anEventThatFailsAfterTheEndWasPassedOnIsReportedAtBothEnds() {
        source(", retries=1")
                .to(graph.<Item>store("last", 5))
                .to(graph.terminal("never", (Item item) -> assertThat(item).isNull()));
        graph.start();

        long last = submit(1, 1);
        upstream.end();

        assertThatThrownBy(() -> upstream.awaitHandled(last, PATIENCE)).isInstanceOf(HandlerException.class);
        assertThatThrownBy(() -> graph.awaitEnd(PATIENCE)).isInstanceOf(HandlerException.class);
        graph.awaitEnd(PATIENCE);
    }

    @Test
    void anEventThatABridgesSubscriberFailsOnIsSentThereAgain() {
        Subscription<Item> downstream = output("out");
        source("").to(bridge("out"));
        graph.start();
        long sequence = submit(1, 1);

        downstream.next(PATIENCE);
        downstream.info().defer().fail(new IllegalStateException("the disk is full"));
        assertThatThrownBy(() -> downstream.next(PATIENCE)).isInstanceOf(HandlerException.class);

        assertThat(downstream.next(PATIENCE)).isEqualTo(new Item(1));
        downstream.acknowledge();
        upstream.awaitHandled(sequence, PATIENCE);
    }

    @Test
    void whenABridgeLosesItsLastSubscriberTheEventsStayWithTheirPublisher() {
        Subscription<Item> downstream = output("out");
        source(", retries=0").to(bridge("out"));
        graph.start();
        submit(1, 3);
        downstream.next(PATIENCE);
        downstream.acknowledge();
        upstream.awaitHandled(1, PATIENCE);

        downstream.close();

        assertThatThrownBy(() -> graph.awaitEnd(PATIENCE)).isInstanceOf(PeerLostException.class);
        patiently().ignoreExceptionsInstanceOf(PeerLostException.class).untilAsserted(() -> graph.awaitEnd(PATIENCE));
        assertLeftForSuccessor(2, 3);
    }

    @Test
    void closingTheGraphLeavesWhatItHoldsWithThePublisher() {
        Store<Item> store = source(", retries=0").to(graph.<Item>store("last", 2));
        store.to(graph.terminal("drop", (Item item) -> {}));
        graph.start();
        submit(1, 3);
        upstream.awaitHandled(1, PATIENCE);

        assertThatThrownBy(graph::close).hasMessageContaining("still held 2 events");

        assertLeftForSuccessor(2, 3);
    }
}
