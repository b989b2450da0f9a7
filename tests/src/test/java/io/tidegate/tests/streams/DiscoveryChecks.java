package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.tidegate.ConnectionManager;
import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.Notice;
import io.tidegate.PeerLostException;
import io.tidegate.StreamInfo;
import io.tidegate.tests.support.Relay;
import io.tidegate.tests.support.Rig;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A manager learns who comes and goes, and what a peer publishes. */
interface DiscoveryChecks {
    @Test
    default void bothEndsAreToldOfAnOrderlyLife(Rig rig) {
        var source = new Source(rig.manager(""), Cargo.SMALL);
        ConnectionManager subscriber = rig.manager("");
        List<Notice> atPublisher = noticesOf(source.manager);
        List<Notice> atSubscriber = noticesOf(subscriber);

        var subscription = subscriber
                .subscribe(Source.STREAM, Item.class)
                .from(rig.listen(source.manager))
                .onEvent(new Recorder());
        String peer = rig.onlyConnection(source.manager).peer().id();
        source.publication.end();
        subscription.awaitEnd(PATIENCE);
        awaitKinds(atSubscriber, Notice.Kind.PEER_CONNECTED, Notice.Kind.PUBLISHER_JOINED, Notice.Kind.PUBLISHER_ENDED);
        subscriber.close();

        awaitKinds(
                atPublisher,
                Notice.Kind.PEER_CONNECTED,
                Notice.Kind.SUBSCRIBER_JOINED,
                Notice.Kind.SUBSCRIBER_LEFT,
                Notice.Kind.PEER_LEFT);
        assertThat(atPublisher).extracting(notice -> notice.peer().id()).containsOnly(peer);
        assertThat(atPublisher)
                .extracting(notice -> notice.stream().orElse("none"))
                .containsExactly("none", Source.STREAM, Source.STREAM, "none");
    }

    @ParameterizedTest
    @EnumSource
    default void bothEndsAreToldOnceOfALossAndOfTheReturn(Dialler dialler, Rig rig) {
        var source = new Source(rig.manager(""), Cargo.SMALL);
        List<Notice> atPublisher = noticesOf(source.manager);
        var link = Relayed.open(rig, dialler, source, "", it -> it.onEvent(new Recorder()));
        awaitKinds(atPublisher, Notice.Kind.PEER_CONNECTED, Notice.Kind.SUBSCRIBER_JOINED);
        atPublisher.clear();
        List<Notice> atSubscriber = noticesOf(link.subscriber());

        link.separate();
        patiently().untilAsserted(() -> {
            assertThat(atPublisher)
                    .extracting(Notice::kind)
                    .containsExactlyInAnyOrder(Notice.Kind.PEER_LOST, Notice.Kind.SUBSCRIBER_LOST);
            assertThat(atSubscriber)
                    .extracting(Notice::kind)
                    .containsExactlyInAnyOrder(Notice.Kind.PEER_LOST, Notice.Kind.PUBLISHER_LOST);
        });
        assertThat(atPublisher)
                .allSatisfy(notice ->
                        assertThat(notice.toString()).contains(notice.peer().name()));
        atPublisher.clear();
        atSubscriber.clear();
        link.reunite();

        awaitKinds(atPublisher, Notice.Kind.PEER_CONNECTED, Notice.Kind.SUBSCRIBER_JOINED);
        awaitKinds(atSubscriber, Notice.Kind.PEER_CONNECTED, Notice.Kind.PUBLISHER_JOINED);
    }

    @Test
    default void aPatternTakesMatchingStreamsNowAndLaterAndEndsWhenTheirManagerCloses(Rig rig) {
        ConnectionManager publisher = rig.manager("");
        var early = new Source(publisher, "sensors.early", Cargo.SMALL, "");
        var unrelated = new Source(publisher, "sensorsXearly", Cargo.SMALL, "");
        var recorder = new Recorder();
        ConnectionManager subscriber = rig.manager("");
        var subscription = subscriber
                .subscribe("sensors.*", Item.class)
                .from(rig.listen(publisher))
                .where("number != 2")
                .onEvent(recorder);
        var ended = subscription.whenEnded();
        rig.onlyConnection(subscriber);

        unrelated.submit(3);
        early.submit(3);
        early.publication.end();
        early.awaitHandled();
        patiently().during(MOMENT).until(() -> !ended.isDone());
        // No wait for the subscriber: its subscription was acknowledged long ago.
        var late = new Source(publisher, "sensors.late", Cargo.BLOCK, "");
        late.submit(3);
        late.publication.end();
        publisher.close();

        assertThat(ended).succeedsWithin(PATIENCE);
        assertThat(recorder.events())
                .extracting(event -> event.stream() + " " + event.number())
                .containsExactly("sensors.early 1", "sensors.early 3", "sensors.late 1", "sensors.late 3");
    }

    @Test
    default void aPatternReportsAStreamThatWasLeftWithoutAnEnd(Rig rig) {
        ConnectionManager publisher = rig.manager("");
        var whole = new Source(publisher, "sensors.whole", Cargo.SMALL, "");
        new Source(publisher, "sensors.broken", Cargo.SMALL, "");
        var subscription = rig.manager("redial-timeout=0s")
                .subscribe("sensors.*", Item.class)
                .from(rig.listen(publisher))
                .onEvent(new Recorder());

        whole.publication.end();
        publisher.close();

        assertThatThrownBy(() -> subscription.awaitEnd(PATIENCE))
                .isInstanceOf(PeerLostException.class)
                .hasMessageContaining("sensors.broken");
    }

    @Test
    default void aPatternThatListensTakesEachMatchingPublicationThatDials(Rig rig) {
        var pair = rig.pair();
        var recorder = new Recorder();
        var subscription = pair.receiver().subscribe("*.log", Item.class).onEvent(recorder);

        for (String stream : List.of("a.log", "b.log")) {
            var source = new Source(pair.sender(), stream, Cargo.SMALL, "");
            rig.route.assertRan(source.publication.connect(pair.contact()));
            source.submit(1);
            source.publication.end();
        }
        subscription.awaitEnd(2, PATIENCE);

        assertThat(recorder.events()).extracting(Seen::stream).containsExactlyInAnyOrder("a.log", "b.log");
    }

    @Test
    default void aPatternGoesOnAfterARedialWithTheStreamsPublishedMeanwhile(Rig rig) {
        ConnectionManager publisher = rig.manager("");
        var early = new Source(publisher, "sensors.early", Cargo.SMALL, "");
        Relay relay = rig.relay(rig.listen(publisher));
        var recorder = new Recorder();
        rig.manager("").subscribe("sensors.*", Item.class).from(relay.contact()).onEvent(recorder);
        early.submit(1);
        early.awaitHandled();

        relay.suspend();
        patiently().until(() -> early.publication.subscribers() == 0);
        early.submit(2);
        var late = new Source(publisher, "sensors.late", Cargo.SMALL, "");
        relay.resume();
        for (Source source : List.of(early, late)) {
            source.publication.awaitSubscribers(1, PATIENCE);
            source.submit(1);
        }
        patiently().until(() -> recorder.count() >= 3);

        assertThat(recorder.events())
                .extracting(Seen::stream, Seen::number, Seen::missed)
                .containsExactlyInAnyOrder(
                        tuple("sensors.early", 1L, 0L), tuple("sensors.early", 4L, 2L), tuple("sensors.late", 1L, 0L));
    }

    @Test
    default void aPeersOpenStreamsAreListedWithTheirFormats(Rig rig) {
        var pair = rig.pair();
        assertThat(pair.sender().streams(pair.contact())).isEmpty();
        DynamicEvent latest = DynamicEvent.fromJson("{\"level\": 3, \"unit\": \"m\"}");
        pair.receiver().publish("items", Item.class);
        pair.receiver().publish("closed", Item.class).close();
        pair.receiver().publish("silent", DynamicEvent.class);
        pair.receiver().publish("dynamic", DynamicEvent.class).submit(latest);

        assertThat(pair.sender().streams(pair.contact()))
                .extracting(StreamInfo::name, StreamInfo::format)
                .containsExactlyInAnyOrder(
                        tuple("items", Optional.of(Format.of(Item.class))),
                        tuple("silent", Optional.empty()),
                        tuple("dynamic", Optional.of(latest.format())));
        rig.onlyConnection(pair.sender());
    }

    private static List<Notice> noticesOf(ConnectionManager manager) {
        List<Notice> notices = new CopyOnWriteArrayList<>();
        manager.onNotice(notices::add);
        return notices;
    }

    private static void awaitKinds(List<Notice> notices, Notice.Kind... kinds) {
        patiently()
                .untilAsserted(
                        () -> assertThat(notices).extracting(Notice::kind).containsExactly(kinds));
    }
}
