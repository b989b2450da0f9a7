package io.tidegate.tests.rules;

import static io.tidegate.tests.rules.Origin.AT_LEAST_ONCE;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.FormatException;
import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrList;
import io.tidegate.stone.Graph;
import io.tidegate.tests.support.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Lossy subscribers, and the gaps that subscribers are told of. */
interface GapChecks {
    @Test
    default void whatAGraphPassesOnAgainIsFlagged(Rig rig) {
        var origin = new Origin(rig, "");
        ConnectionManager relay = rig.manager("");
        Publication<Job> onward = relay.publish("onward", Job.class);
        var threw = new AtomicBoolean();
        var sink = new Taker(
                Mode.HANDLER,
                rig.manager("delivery=at-least-once, retries=0")
                        .subscribe("onward", Job.class)
                        .from(rig.listen(relay)),
                (job, info) -> {
                    if (!threw.getAndSet(true)) {
                        throw new IllegalStateException("planned");
                    }
                });
        try (var graph = new Graph()) {
            graph.source(
                            "in",
                            relay.subscribe(Origin.STREAM, Job.class, AttrList.parse(Origin.AT_LEAST_ONCE))
                                    .from(origin.contact))
                    .to(graph.bridge("out", onward));
            graph.start();
            origin.submit(1);

            assertThat(sink.awaitSeen(2)).extracting(Seen::redelivered).containsExactly(false, true);
            origin.awaitHandled();
        }
    }

    /** It would take minutes over one block. */
    String SLOW_VIEWER = "overflow=latest, pull.rate=10KB";

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    default void slowViewersNeverMakeThePublisherWaitForMemory(int count, Rig rig) {
        var origin = new Origin(rig, "memory.send=8MiB");
        List<Taker> viewers = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            ConnectionManager manager = rig.manager(SLOW_VIEWER);
            viewers.add(new Taker(origin.subscriber(manager)));
            origin.submit(1, 0, 3 * MIB);
            patiently().until(() -> manager.statistics().pulls().waiting() > 0);
        }

        origin.submit(10, 0, 3 * MIB);

        assertThat(origin.publication.statistics())
                .hasSize(count)
                .allMatch(account -> !account.holdingUp() && account.dropped() > 0);
        assertThat(viewers).allMatch(viewer -> viewer.seen().isEmpty());
    }

    @ParameterizedTest
    @EnumSource
    default void aViewerThatIsStillPullingAtTheCloseGetsAGapAndThenTheEnd(Mode mode, Rig rig) {
        var origin = new Origin(rig, "");
        Publication<Job> frames = origin.manager.publish("frames", Job.class, AttrList.parse("close-timeout=20ms"));
        ConnectionManager manager = rig.manager(SLOW_VIEWER);
        var viewer = new Taker(mode, manager.subscribe("frames", Job.class).from(origin.contact), (job, info) -> {});
        try (Block body = origin.manager.allocate(3 * MIB)) {
            LongStream.rangeClosed(1, 5).forEach(number -> frames.submit(new Job(number, new byte[0], body)));
        }
        patiently().until(() -> manager.statistics().pulls().waiting() > 0);
        rig.onlyConnection(manager);

        frames.end();
        frames.close();
        origin.manager.close();

        assertThat(viewer.awaitEnd())
                .singleElement()
                .satisfies(gap -> assertThat(gap)
                        .isNotInstanceOf(PeerLostException.class)
                        .hasMessageContaining("dropped the last 5 events"));
        assertThat(viewer.seen()).isEmpty();
    }

    @Test
    default void atLeastOnceIsRefusedByALossyPublicationWithBothSettingsNamed(Rig rig) {
        var origin = new Origin(rig, "overflow=latest");

        assertThatThrownBy(origin.subscriber(AT_LEAST_ONCE)::open)
                .isInstanceOf(FormatException.class)
                .hasMessageContainingAll("overflow=latest", AT_LEAST_ONCE);
        assertThatThrownBy(origin.subscriber("").group("workers")::open)
                .isInstanceOf(FormatException.class)
                .hasMessageContainingAll("overflow=latest", "group");

        ConnectionManager listener = rig.manager(AT_LEAST_ONCE);
        listener.subscribe(Origin.STREAM, Job.class).open();
        assertThatThrownBy(() -> origin.publication.connect(rig.listen(listener)))
                .isInstanceOf(FormatException.class)
                .hasMessageContainingAll("overflow=latest", AT_LEAST_ONCE);
        assertThat(origin.publication.statistics()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    default void aReportedGapComesWithTheNextEventOnly(Mode mode, Rig rig) {
        var origin = new Origin(rig, "");
        var taker = new Taker(mode, origin.subscriber(""), (job, info) -> {});

        origin.submit(1);
        origin.publication.reportGap(3, false);
        origin.publication.reportGap(4, false);
        origin.submit(2);
        origin.publication.reportGap(0, true);
        origin.submit(1, 0, MIB);
        origin.submit(1);
        origin.publication.end();

        assertThat(taker.awaitEnd()).isEmpty();
        assertThat(taker.seen())
                .containsExactly(
                        new Seen(1, 0, false, false),
                        new Seen(2, 7, false, false),
                        new Seen(3, 0, false, false),
                        new Seen(4, 0, false, true),
                        new Seen(5, 0, false, false));
    }

    @Test
    default void aReportedGapPassesAFilterThatRejectsTheNextEvent(Rig rig) {
        var origin = new Origin(rig, "");
        var taker = new Taker(origin.subscriber("").where("number == 1 || number == 4"));

        origin.submit(1);
        origin.publication.reportGap(3, true);
        origin.submit(1);
        origin.publication.reportGap(4, false);
        origin.submit(3);
        origin.publication.end();

        assertThat(taker.awaitEnd()).isEmpty();
        assertThat(taker.seen()).containsExactly(new Seen(1, 0, false, false), new Seen(4, 7, false, true));
    }

    @ParameterizedTest
    @CsvSource({"latest, number > 0", "drop-oldest, number > 0", "latest, ''", "drop-oldest, ''"})
    default void aReportedGapOutlivesTheEventsThatALossySubscriberDrops(String overflow, String where, Rig rig) {
        var origin = new Origin(rig, "");
        SubscriptionBuilder<Job> builder = origin.subscriber("queue=16KiB, overflow=" + overflow);
        Subscription<Job> subscription = (where.isEmpty() ? builder : builder.where(where)).open();

        origin.submit(100, 1000, 0);
        origin.publication.reportGap(1000, true);
        origin.submit(100, 1000, 0);
        origin.publication.end();

        List<Seen> seen = new ArrayList<>();
        while (subscription.next(PATIENCE) != null) {
            seen.add(Seen.of(subscription.info()));
        }
        assertThat(seen).hasSizeLessThan(100).filteredOn(Seen::restarted).hasSize(1);
        assertThat(seen.stream().mapToLong(Seen::missed).sum()).isEqualTo(1000 + 200 - seen.size());
    }

    @ParameterizedTest
    @CsvSource({
        "'', '', 9",
        "'', number == 1, 9",
        "overflow=latest, '', 9",
        "delivery=at-least-once, '', 9",
        "'', '', 0",
        "'', number == 1, 0"
    })
    default void aReportedGapThatOnlyTheEndFollowsIsAFailure(String settings, String where, int missed, Rig rig) {
        var origin = new Origin(rig, "");
        SubscriptionBuilder<Job> builder = origin.subscriber(settings);
        var taker = new Taker(where.isEmpty() ? builder : builder.where(where));

        origin.submit(1);
        origin.publication.reportGap(missed, missed == 0);
        origin.submit(where.isEmpty() ? 0 : 1);
        origin.publication.end();

        assertThat(taker.awaitEnd())
                .singleElement()
                .satisfies(gap -> assertThat(gap).hasMessageContaining(missed == 0 ? "restarted" : "9 events"));
        assertThat(taker.seen()).containsExactly(new Seen(1, 0, false, false));
    }

    @Test
    default void aReportedGapComesAgainWithItsEventToAReplacement(Rig rig) {
        var origin = new Origin(rig, "");
        Subscription<Job> first = origin.subscriber(AT_LEAST_ONCE).open();
        origin.publication.reportGap(3, true);
        origin.submit(1);
        assertThat(first.next(PATIENCE).number()).isEqualTo(1);
        first.close();
        origin.awaitNoSubscriber();

        var second = new Taker(origin.subscriber(AT_LEAST_ONCE));

        assertThat(second.awaitSeen(1)).containsExactly(new Seen(1, 3, true, true));
        origin.awaitHandled();
    }

    @Test
    default void aSubscriberThatJoinsAfterAGapIsNotToldOfIt(Rig rig) {
        var origin = new Origin(rig, "");
        origin.publication.reportGap(3, true);
        origin.submit(1);

        var taker = new Taker(origin.subscriber(""));
        origin.submit(1);
        origin.publication.end();

        taker.assertEndsWith(2, 2);
    }
}
