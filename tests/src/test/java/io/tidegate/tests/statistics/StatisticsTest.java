package io.tidegate.tests.statistics;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Block;
import io.tidegate.ClosedException;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.Publication;
import io.tidegate.PullHold;
import io.tidegate.Statistics;
import io.tidegate.SubscriberStatistics;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Relay;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StatisticsTest {
    private static final int MIB = 1 << 20;

    @RegisterExtension
    final Rig rig = new Rig(Route.SOCKET_TCP);

    record Tick(long n) {}

    record Bulk(Block bytes) {}

    @Test
    void aStalledSubscriberHoldsThePublisherUpUntilItGoesOn() {
        Rig.Pair pair = rig.pair();
        Subscription<Tick> slow = pair.receiver()
                .subscribe("s", Tick.class, AttrList.parse("queue=1KiB"))
                .open();
        Publication<Tick> ticks = pair.publish("s", Tick.class);
        long sent = IntStream.range(0, 1000)
                .takeWhile(n -> ticks.trySubmit(new Tick(n), AttrList.empty()) != 0)
                .count();

        Statistics sender = pair.sender().statistics();
        Statistics receiver = pair.receiver().statistics();
        assertThat(sender.connections()).singleElement().satisfies(connection -> {
            assertThat(connection.id()).isEqualTo(receiver.id());
            assertThat(connection.name()).isEqualTo(receiver.name());
            assertThat(connection.transport()).isEqualTo("socket");
        });
        assertThat(sender.publications().get(0).submitted()).isEqualTo(sent);
        assertThat(subscriber(pair.sender()))
                .extracting("holdingUp", "away", "queued", "backlogBytes", "queueLimit", "overflow", "delivery")
                .containsExactly(true, false, sent, sent * 24, 1024L, "block", "at-most-once");
        awaitCounts(pair.receiver(), sent, 0, 0, sent);
        assertThat(subscription(pair.receiver()).publishers()).containsExactly(sender.name());

        ticks.end();
        for (long n = 0; n < sent; n++) {
            assertThat(slow.next(PATIENCE)).isEqualTo(new Tick(n));
        }
        assertThat(slow.next(PATIENCE)).isNull();
        patiently().until(() -> subscription(pair.receiver()).publishers().isEmpty());
        awaitCounts(pair.receiver(), sent, sent, 0, 0);
    }

    @Test
    void whatALossySubscriberMissesIsCountedAtBothEnds() {
        Rig.Pair pair = rig.pair();
        Subscription<Tick> slow = pair.receiver()
                .subscribe("s", Tick.class, AttrList.parse("overflow=latest"))
                .open();
        Publication<Tick> ticks = pair.publish("s", Tick.class);
        IntStream.range(0, 100).forEach(n -> ticks.submit(new Tick(n)));
        assertThat(subscriber(pair.sender()))
                .extracting("holdingUp", "dropped", "overflow")
                .containsExactly(false, 98L, "latest");

        assertThat(slow.next(PATIENCE)).isEqualTo(new Tick(0));
        assertThat(slow.next(PATIENCE)).isEqualTo(new Tick(99));
        awaitCounts(pair.receiver(), 2, 1, 98, 1);
    }

    @Test
    void aSubscriberThatIsWaitedForIsAway() {
        Rig.Pair pair = rig.pair("delivery=at-least-once", "");
        Subscription<Tick> first = pair.receiver().subscribe("s", Tick.class).open();
        Publication<Tick> ticks = pair.publish("s", Tick.class);
        long last = ticks.submit(new Tick(1));
        first.close();
        patiently().until(() -> subscriber(pair.sender()).away());

        pair.receiver().subscribe("s", Tick.class).onEvent(tick -> {});
        ticks.awaitHandled(last, PATIENCE);
        assertThat(subscriber(pair.sender()))
                .extracting("away", "delivered", "delivery")
                .containsExactly(false, 1L, "at-least-once");
    }

    @Test
    void pullsAndMemoryAreFollowedThroughAShutWindow() throws Exception {
        String shut = "pull.period=2h, pull.windows=1h..2h, pull.base=" + Instant.now();
        Rig.Pair pair = rig.pair("memory.send=2MiB", "memory.receive=8MiB, " + shut);
        pair.receiver().subscribe("s", Bulk.class).onEvent(bulk -> {});
        Publication<Bulk> bulk = pair.publish("s", Bulk.class);
        submit(pair, bulk);
        submit(pair, bulk);
        patiently().until(() -> subscriber(pair.sender()).waitingForWindow());
        patiently().until(() -> pair.receiver().statistics().receiveMemoryUsed() == 2 * MIB);

        assertThat(subscriber(pair.sender()).holdingUp()).isFalse();
        assertThat(subscriber(pair.sender()).backlogBytes()).isBetween(2L * MIB, 2L * MIB + 10_000);
        assertThat(pair.sender().statistics())
                .extracting("sendMemoryUsed", "sendMemoryCap")
                .containsExactly(2L * MIB, 2L * MIB);
        Statistics.OfPulls pulls = pair.sender().statistics(pair.contact()).pulls();
        assertThat(pulls).extracting("waiting", "backlogBytes", "pulledEvents").containsExactly(2L, 2L * MIB, 0L);
        assertThat(pulls.schedule()).contains("pull.period=2h");
        assertThat(pulls.nextWindow().orElseThrow()).isBetween(Duration.ofMinutes(55), Duration.ofHours(1));

        CompletableFuture<Long> third = CompletableFuture.supplyAsync(() -> submit(pair, bulk));
        patiently().until(() -> subscriber(pair.sender()).holdingUp());
        PullHold hold = pair.sender().holdPulls();
        assertThat(pair.sender().statistics().holdingPulls()).isTrue();
        assertThat(pair.receiver().statistics().pulls().holdingPublishers()).isEqualTo(1);
        hold.close();

        pair.receiver().reschedule(AttrList.empty());
        bulk.awaitHandled(third.get(PATIENCE.toSeconds(), TimeUnit.SECONDS), PATIENCE);
        assertThat(pair.receiver().statistics().pulls())
                .extracting("waiting", "pulledEvents", "pulledBytes", "failures")
                .containsExactly(0L, 3L, 3L * MIB, 0L);
    }

    @ParameterizedTest
    @EnumSource(names = {"SOCKET_TCP", "FABRIC_LOCAL"})
    void aPeerSendsAThousandStreamsAndLeavesOutWhoeverAsks(Route route) {
        ConnectionManager observed = rig.manager(route.settings(""));
        ConnectionManager asker = rig.manager(route.settings(""));
        Contact contact = rig.listen(observed);
        IntStream.range(0, 1000)
                .forEach(n -> observed.publish("stream-" + n, Tick.class).submit(new Tick(n)));

        List<Statistics> answers = IntStream.range(0, 3)
                .mapToObj(n -> CompletableFuture.supplyAsync(
                        () -> asker.statistics(contact), work -> new Thread(work).start()))
                .toList()
                .stream()
                .map(answer ->
                        answer.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join())
                .toList();

        Statistics own = observed.statistics();
        route.assertRan(asker.connect(contact));
        assertThat(own.connections()).hasSize(1);
        assertThat(answers).allSatisfy(answer -> {
            assertThat(answer.publications()).hasSize(1000).isEqualTo(own.publications());
            assertThat(answer.connections()).isEmpty();
        });
    }

    @Test
    void aPeerThatDoesNotAnswerMeetsTheDeadline() {
        ConnectionManager observed = rig.manager("");
        observed.publish("s", Tick.class);
        Relay relay = rig.relay(rig.listen(observed));
        ConnectionManager asker = rig.manager("connect-timeout=200ms");
        asker.subscribe("s", Tick.class, AttrList.empty().with("connect-timeout", PATIENCE))
                .from(relay.contact())
                .open()
                .close();
        patiently()
                .until(() -> observed.statistics()
                        .publications()
                        .get(0)
                        .subscribers()
                        .isEmpty());
        relay.swallow();

        assertThatThrownBy(() -> asker.statistics(relay.contact()))
                .isInstanceOf(DeadlineException.class)
                .hasMessageContaining("did not send its statistics within 200 ms");
        assertThatThrownBy(() -> asker.streams(relay.contact()))
                .isInstanceOf(DeadlineException.class)
                .hasMessageContaining("did not send its streams within 200 ms");
        relay.cut();
    }

    @Test
    void anInlineHandlerMayLookButAClosedManagerMayNot() {
        Rig.Pair pair = rig.pair();
        var seen = new CompletableFuture<Long>();
        pair.receiver()
                .subscribe("s", Tick.class)
                .inline(tick -> seen.complete(subscription(pair.receiver()).queued()));
        Publication<Tick> ticks = pair.publish("s", Tick.class);
        ticks.awaitHandled(ticks.submit(new Tick(1)), PATIENCE);
        assertThat(seen).isCompletedWithValue(1L);

        pair.sender().close();
        assertThatThrownBy(pair.sender()::statistics).isInstanceOf(ClosedException.class);
    }

    private static long submit(Rig.Pair pair, Publication<Bulk> bulk) {
        try (Block block = pair.sender().allocate(MIB, PATIENCE)) {
            return bulk.submit(new Bulk(block));
        }
    }

    private static void awaitCounts(ConnectionManager manager, long received, long handled, long missed, long queued) {
        patiently()
                .untilAsserted(() -> assertThat(subscription(manager))
                        .extracting("received", "handled", "missed", "queued")
                        .containsExactly(received, handled, missed, queued));
    }

    private static SubscriberStatistics subscriber(ConnectionManager manager) {
        return manager.statistics().publications().get(0).subscribers().get(0);
    }

    private static Statistics.OfSubscription subscription(ConnectionManager manager) {
        return manager.statistics().subscriptions().get(0);
    }
}
