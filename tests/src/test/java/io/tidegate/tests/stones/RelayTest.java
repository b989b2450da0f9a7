package io.tidegate.tests.stones;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.HandlerException;
import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.stone.Graph;
import io.tidegate.stone.Pipe;
import io.tidegate.tests.support.Relay;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A graph in the middle of three managers, each of which dials the next. */
@Timeout(120)
class RelayTest {
    record Item(int number, byte[] padding) {
        static Item of(int number) {
            return new Item(number, new byte[1000]);
        }
    }

    @RegisterExtension
    final Rig rig = new Rig(Route.SOCKET_TCP);

    private final Graph graph = new Graph();
    private Contact middle;
    private Subscription<Item> downstream;

    @AfterEach
    void closeGraph() {
        graph.close();
    }

    private Publication<Item> relay(int publishers, Pipe<Item, Item> stone) {
        Rig.Pair pair = rig.pair("queue=64KiB", "queue=64KiB");
        downstream = pair.receiver().subscribe("out", Item.class).open();
        graph.source("in", pair.sender().subscribe("in", Item.class), publishers)
                .to(stone)
                .to(graph.bridge("out", pair.publish("out", Item.class)));
        graph.start();
        middle = rig.listen(pair.sender());
        return publisher();
    }

    private Publication<Item> publisher() {
        Publication<Item> upstream = rig.manager("").publish("in", Item.class);
        rig.route.assertRan(upstream.connect(middle));
        return upstream;
    }

    @Test
    void aStalledSubscriberStopsTheFirstPublisherAndNothingIsLost() {
        Publication<Item> upstream = relay(1, graph.filter("all", item -> true));
        var sent = new AtomicInteger();
        patiently().during(MOMENT.multipliedBy(2)).until(() -> {
            int before = sent.get();
            while (sent.get() < 20_000 && upstream.trySubmit(Item.of(sent.get())) != 0) {
                sent.incrementAndGet();
            }
            return sent.get() == before && before >= 50;
        });
        assertThat(sent.get()).isBetween(50, 1_000);
        upstream.end();
        for (int i = 0; i < sent.get(); i++) {
            assertThat(downstream.next(PATIENCE).number()).isEqualTo(i);
        }
        assertThat(downstream.next(PATIENCE)).isNull();
        graph.awaitEnd(PATIENCE);
    }

    @Test
    void aLostPublisherIsNotAnEndDownstream() {
        Publication<Item> upstream = relay(1, graph.store("last", 5));
        upstream.submit(Item.of(7), AttrList.parse("unit=kelvin"));
        upstream.close();
        assertThat(downstream.next(PATIENCE).number()).isEqualTo(7);
        assertThat(downstream.info().attributes()).isEqualTo(AttrList.parse("unit=kelvin"));
        assertThatThrownBy(() -> downstream.next(PATIENCE)).isInstanceOf(PeerLostException.class);
        assertThatThrownBy(() -> graph.awaitEnd(PATIENCE)).isInstanceOf(PeerLostException.class);
        graph.awaitEnd(PATIENCE);
    }

    @Test
    void aDialledPublisherThatWasReplacedIsNotAnEndDownstream() {
        Rig.Pair pair = rig.pair();
        downstream = pair.receiver().subscribe("out", Item.class).open();
        ConnectionManager origin = rig.manager("");
        Publication<Item> first = origin.publish("in", Item.class);
        Relay line = rig.relay(rig.listen(origin));
        graph.source("in", pair.sender().subscribe("in", Item.class).from(line.contact()))
                .to(graph.bridge("out", pair.publish("out", Item.class)));
        graph.start();
        first.awaitHandled(first.submit(Item.of(1)), PATIENCE);
        assertThat(downstream.next(PATIENCE).number()).isEqualTo(1);
        line.suspend();
        ConnectionManager replacement = rig.manager("");
        Publication<Item> second = replacement.publish("in", Item.class);
        line.resume(rig.listen(replacement));
        second.awaitSubscribers(1, PATIENCE);
        second.submit(Item.of(2));
        second.end();
        assertThat(downstream.next(PATIENCE).number()).isEqualTo(2);
        assertThatThrownBy(() -> downstream.next(PATIENCE)).isInstanceOf(PeerLostException.class);
        assertThatThrownBy(() -> graph.awaitEnd(PATIENCE)).isInstanceOf(PeerLostException.class);
    }

    @Test
    void aFunctionsExceptionReachesThePublisherAndTheGraphAndDeliveryGoesOn() {
        Publication<Item> upstream = relay(1, graph.filter("divide", item -> 1 / item.number() > 0));
        long bad = upstream.submit(Item.of(0));
        upstream.submit(Item.of(1));
        upstream.end();
        assertThatThrownBy(() -> upstream.awaitHandled(bad, PATIENCE))
                .isInstanceOf(HandlerException.class)
                .hasMessageContaining("filter 'divide'");
        assertThatThrownBy(() -> graph.awaitEnd(PATIENCE))
                .isInstanceOf(HandlerException.class)
                .hasCauseInstanceOf(ArithmeticException.class);
        assertThat(downstream.next(PATIENCE).number()).isEqualTo(1);
        assertThatThrownBy(() -> downstream.next(PATIENCE))
                .as("the end of a stream with an event missing")
                .isInstanceOf(PeerLostException.class);
        graph.awaitEnd(PATIENCE);
    }

    @Test
    void aSourceWaitsForAllItsPublishers() {
        relay(2, graph.filter("all", item -> true)).end();
        assertThatThrownBy(() -> graph.awaitEnd(MOMENT)).isInstanceOf(DeadlineException.class);
        Publication<Item> second = publisher();
        second.submit(Item.of(2));
        second.end();
        assertThat(downstream.next(PATIENCE).number()).isEqualTo(2);
        assertThat(downstream.next(PATIENCE)).isNull();
        graph.awaitEnd(PATIENCE);
    }

    @Test
    void closingTheGraphIsNotAnEndDownstream() {
        relay(1, graph.filter("all", item -> true));
        graph.close();
        assertThatThrownBy(() -> downstream.next(PATIENCE)).isInstanceOf(PeerLostException.class);
    }
}
