package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.DynamicEvent;
import io.tidegate.mapping.Fallback;
import io.tidegate.stone.Entry;
import io.tidegate.stone.Graph;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.math.BigDecimal;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Sealed interfaces and bare values as the types of streams and requests, between real managers. */
class EventTypesTest {
    @RegisterExtension
    final Rig rig = new Rig(Route.SOCKET_TCP);

    sealed interface Market {
        record Trade(long id, BigDecimal price) implements Market {}

        record Quote(long id, double bid) implements Market {}

        record Cancel(long id) implements Market {}
    }

    sealed interface Older {
        record Trade(long id) implements Older {}

        record Quote(long id) implements Older {}

        @Fallback
        record Unknown(String name) implements Older {}
    }

    private static final List<Market> EVENTS = IntStream.range(0, 300)
            .<Market>mapToObj(i -> switch (i % 3) {
                case 0 -> new Market.Trade(i, BigDecimal.valueOf(i, 2));
                case 1 -> new Market.Quote(i, i / 2.0);
                default -> new Market.Cancel(i);
            })
            .toList();

    @Test
    void tradesQuotesAndCancelsAreOneOrderedStreamThatAnOldReaderSurvives() {
        Rig.Pair pair = rig.pair();
        var all = pair.receiver().subscribe("market", Market.class).open();
        var old = pair.receiver().subscribe("market", Older.class).open();
        var dear = pair.receiver()
                .subscribe("market", DynamicEvent.class)
                .where("has(Trade) && Trade.price >= 2.97")
                .open();
        var market = pair.publish("market", Market.class);
        market.awaitSubscribers(3, PATIENCE);
        EVENTS.forEach(market::submit);
        market.end();

        for (int i = 0; i < EVENTS.size(); i++) {
            assertThat(all.next(PATIENCE)).isEqualTo(EVENTS.get(i));
            assertThat(old.next(PATIENCE))
                    .isEqualTo(List.of(new Older.Trade(i), new Older.Quote(i), new Older.Unknown("Cancel"))
                            .get(i % 3));
        }
        assertThat(old.next(PATIENCE)).isNull();
        assertThat(dear.next(PATIENCE).toJson()).isEqualTo("{\"Trade\":{\"id\":297,\"price\":2.97}}");
        assertThat(dear.next(PATIENCE)).isNull();
    }

    @Test
    void variantsPassThroughStones() {
        Rig.Pair pair = rig.pair();
        List<Market> seen = new CopyOnWriteArrayList<>();
        var last = pair.receiver().subscribe("out", Market.class).onEvent(event -> seen.add(event));
        var out = pair.publish("out", Market.class);
        try (var graph = new Graph()) {
            Entry<Market> entry = graph.entry("in");
            entry.to(graph.bridge("out", out));
            graph.start();
            EVENTS.forEach(entry::submit);
            Rig.patiently().until(() -> seen.size() == EVENTS.size());
        }
        last.close();
        assertThat(seen).isEqualTo(EVENTS);
    }

    @Test
    void bareBytesOfAnySizeAreAStream() {
        Rig.Pair pair = rig.pair();
        var in = pair.receiver().subscribe("raw", byte[].class).open();
        var out = pair.publish("raw", byte[].class);
        for (int size : new int[] {0, 3, 1 << 20}) {
            byte[] bytes = new byte[size];
            new Random(size).nextBytes(bytes);
            out.submit(bytes);
            assertThat(in.next(PATIENCE)).isEqualTo(bytes);
        }
    }

    @Test
    void aServiceTakesVariantsAndAnswersWithText() throws Exception {
        Rig.Pair pair = rig.pair();
        pair.receiver().serve("describe", Market.class, String.class, Market::toString);
        try (var requester = pair.sender().requester(pair.contact(), "describe", Market.class, String.class)) {
            for (Market event : EVENTS.subList(0, 4)) {
                assertThat(requester.request(event, PATIENCE).get(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                        .isEqualTo(event.toString());
            }
        }
    }

    @Test
    void aMisspeltKeyFailsItsEventWithTheFieldAndTheNextArrives() {
        record Price(String symbol, double price) {}
        Rig.Pair pair = rig.pair();
        var in = pair.receiver().subscribe("prices", Price.class).open();
        var out = pair.publish("prices", DynamicEvent.class);
        out.submit(DynamicEvent.fromJson("{\"symbol\":\"A\",\"prise\":1.5}"));
        out.submit(DynamicEvent.fromJson("{\"symbol\":\"B\",\"price\":2.5}"));

        assertThatThrownBy(() -> in.next(PATIENCE)).hasMessageContainingAll("'Price.price'", "prise", "@Alias");
        assertThat(in.next(PATIENCE)).isEqualTo(new Price("B", 2.5));
    }
}
