package io.tidegate.tests.stones;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.HandlerException;
import io.tidegate.PeerLostException;
import io.tidegate.Subscription;
import io.tidegate.stone.Graph;
import io.tidegate.stone.Inlet;
import io.tidegate.stone.MultiInput;
import io.tidegate.stone.Router;
import io.tidegate.stone.Sink;
import io.tidegate.stone.Source;
import io.tidegate.stone.Store;
import io.tidegate.tests.support.ThreeManagers;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GraphGapsTest extends ThreeManagers {
    private final Graph graph = new Graph();

    @AfterEach
    void closeGraph() {
        graph.close();
    }

    private Sink<Item> bridge(String stream) {
        return graph.bridge(stream, middle.publish(stream, Item.class));
    }

    @ParameterizedTest
    @ValueSource(strings = {"nothing", "store", "multi-input"})
    void eventsMissedWhileTheUpstreamLinkWasCutAreAGapDownstream(String between) {
        Subscription<Item> downstream = output("out");
        Source<Item> source = graph.source("in", input(""));
        switch (between) {
            case "store" -> source.to(graph.<Item>store("last", 4)).to(bridge("out"));
            case "multi-input" -> {
                MultiInput<Item> each = graph.multiInput("each");
                Inlet<Item> items = source.to(each.<Item>inlet("items", 1));
                each.onChange(() -> {
                    while (items.size() > 0) {
                        each.emit(items.take());
                    }
                });
                each.to(bridge("out"));
            }
            default -> source.to(bridge("out"));
        }
        graph.start();

        submitThirtyAndLoseTen();

        assertThat(numbersAndGaps(downstream)).hasSize(21).containsSequence(9, 10, -10, 21, 22);
        graph.awaitEnd(PATIENCE);
    }

    @Test
    void aGapReachesEveryRouteThoughTheEventAfterItIsFilteredOut() {
        Subscription<Item> even = output("even");
        Subscription<Item> odd = output("odd");
        Router<Item, Integer> parity = graph.source("in", input(""))
                .to(graph.filter("not 21", (Item item) -> item.number() != 21))
                .to(graph.router("parity", (Item item) -> item.number() % 2));
        parity.route(0).to(bridge("even"));
        parity.route(1).to(bridge("odd"));
        graph.start();

        submitThirtyAndLoseTen();

        assertThat(numbersAndGaps(even)).containsSequence(10, -10, 22);
        assertThat(numbersAndGaps(odd)).containsSequence(9, -10, 23);
        graph.awaitEnd(PATIENCE);
    }

    @Test
    void anEventThatFailsAddsToTheGapThatItCarried() {
        Subscription<Item> downstream = output("out");
        graph.source("in", input(""))
                .to(graph.filter("divide", (Item item) -> 1 / (item.number() - 1) >= 0))
                .to(bridge("out"));
        graph.start();

        upstream.reportGap(5, false);
        submit(1, 2);

        assertThat(downstream.next(PATIENCE).number()).isEqualTo(2);
        assertThat(downstream.info().missed()).isEqualTo(6);
        assertThatThrownBy(() -> graph.awaitEnd(PATIENCE)).isInstanceOf(HandlerException.class);
    }

    @Test
    void aRestartIsPassedOnAndAClearedStoreKeepsItsGaps() {
        Subscription<Item> downstream = output("out");
        Store<Item> store = graph.source("in", input("")).to(graph.<Item>store("last", 5));
        store.to(bridge("out"));
        graph.start();
        submit(1, 1);
        upstream.reportGap(3, true);
        upstream.awaitHandled(submit(2, 2), PATIENCE);

        store.clear();
        upstream.awaitHandled(submit(3, 3), PATIENCE);
        store.sendOn();

        assertThat(downstream.next(PATIENCE).number()).isEqualTo(3);
        assertThat(downstream.info().missed()).isEqualTo(3);
        assertThat(downstream.info().restarted()).isTrue();
    }

    @Test
    void aGapAtATerminalIsAFailureOfTheGraph() {
        var count = new AtomicInteger();
        graph.source("in", input("")).to(graph.terminal("count", (Item item) -> count.incrementAndGet()));
        graph.start();

        submitThirtyAndLoseTen();

        assertThatThrownBy(() -> graph.awaitEnd(PATIENCE))
                .isInstanceOf(PeerLostException.class)
                .hasMessage("terminal 'count' missed 10 events");
        graph.awaitEnd(PATIENCE);
        assertThat(count).hasValue(20);
    }

    @Test
    void aGapThatTheSourceAskedForIsNoFailureAtATerminal() {
        var count = new AtomicInteger();
        graph.source("in", input("overflow=latest"))
                .to(graph.terminal("count", (Item item) -> count.incrementAndGet()));
        graph.start();

        upstream.reportGap(5, false);
        submit(1, 1);
        upstream.end();

        graph.awaitEnd(PATIENCE);
        assertThat(count).hasValue(1);
    }
}
