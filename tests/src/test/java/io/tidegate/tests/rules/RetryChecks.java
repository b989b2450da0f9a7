package io.tidegate.tests.rules;

import static io.tidegate.tests.rules.Origin.AT_LEAST_ONCE;
import static io.tidegate.tests.rules.Origin.STREAM;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.HandlerException;
import io.tidegate.Receipt;
import io.tidegate.Statistics;
import io.tidegate.SubscriberStatistics;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What becomes of an event whose handler throws. */
interface RetryChecks {
    @ParameterizedTest
    @CsvSource({"HANDLER, 100", "INLINE, 100", "NEXT, 100", "HANDLER, 300000", "INLINE, 300000", "NEXT, 300000"})
    default void anEventIsTriedAgainAsItCameWhateverTheHandlerDidToIt(Mode mode, int bytes, Rig rig) {
        var origin = new Origin(rig, "");
        ConnectionManager manager = rig.manager(AT_LEAST_ONCE);
        List<AttrList> attributes = new CopyOnWriteArrayList<>();
        var taker = new Taker(mode, origin.subscriber(manager), (job, info) -> {
            attributes.add(info.attributes());
            Arrays.fill(job.array(), (byte) 0);
            job.body().close();
            if (!info.redelivered()) {
                throw new IOException("the database is restarting");
            }
        });

        origin.submit(1, bytes, bytes, AttrList.parse("unit=kelvin"));
        origin.publication.end();

        origin.awaitHandled();
        assertThat(taker.awaitEnd()).isEmpty();
        assertThat(taker.seen()).containsExactly(new Seen(1, 0, false, false), new Seen(1, 0, true, false));
        assertThat(attributes).containsOnly(AttrList.parse("unit=kelvin"));
        assertThat(manager.statistics().subscriptions().get(0))
                .extracting(Statistics.OfSubscription::handled, Statistics.OfSubscription::failed)
                .containsExactly(1L, 0L);
        patiently().until(() -> manager.statistics().receiveMemoryUsed() == 0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            HANDLER | delivery=at-least-once            | false | 4
            INLINE  | delivery=at-least-once, retries=1 | false | 2
            NEXT    | delivery=at-least-once, retries=0 | false | 1
            NEXT    | retries=1                         | true  | 2
            HANDLER | retries=5                         | false | 1
            """)
    default void anEventThatFailsEveryAttemptIsReportedAndCountedAtBothEnds(
            Mode mode, String settings, boolean grouped, int attempts, Rig rig) {
        var origin = new Origin(rig, "");
        ConnectionManager manager = rig.manager(settings);
        SubscriptionBuilder<Job> builder = origin.subscriber(manager);
        var taker = new Taker(mode, grouped ? builder.group("workers") : builder, (job, info) -> failTheSecond(job));
        origin.submit(3);

        assertThatThrownBy(origin::awaitHandled)
                .isInstanceOf(HandlerException.class)
                .hasMessageContaining("a bad job");
        origin.awaitHandled();

        assertThat(origin.onlyAccount())
                .extracting(SubscriberStatistics::delivered, SubscriberStatistics::failed)
                .containsExactly(3L, 1L);
        origin.publication.end();
        assertThat(taker.awaitEnd())
                .singleElement()
                .satisfies(failure ->
                        assertThat(failure).isInstanceOf(HandlerException.class).hasRootCauseMessage("a bad job"));
        assertThat(taker.sequences()).hasSize(2 + attempts).containsOnlyOnce(1L, 3L);
        assertThat(manager.statistics().subscriptions().get(0))
                .extracting(Statistics.OfSubscription::handled, Statistics.OfSubscription::failed)
                .containsExactly(2L, 1L);
    }

    @Test
    default void aReceiptThatFailsOnAnotherThreadBringsItsEventAgain(Rig rig) {
        var origin = new Origin(rig, "");
        List<Receipt> receipts = new CopyOnWriteArrayList<>();
        var taker =
                new Taker(Mode.HANDLER, origin.subscriber(AT_LEAST_ONCE), (job, info) -> receipts.add(info.defer()));
        origin.submit(2, 0, MIB);
        origin.publication.end();
        assertThat(taker.subscription.whenDelivered()).succeedsWithin(PATIENCE);

        receipts.get(1).done();
        receipts.get(0).fail(new IOException("the upload broke off"));
        patiently().until(() -> receipts.size() == 3);
        receipts.get(2).done();

        origin.awaitHandled();
        assertThat(taker.awaitEnd()).isEmpty();
        assertThat(taker.sequences()).containsExactly(1L, 2L, 1L);
    }

    @Test
    default void anEventThatAwaitsAnotherAttemptAtTheCloseGoesToTheNextSubscriber(Rig rig) {
        var origin = new Origin(rig, "");
        ConnectionManager manager = rig.manager(AT_LEAST_ONCE + ", retries=1000");
        var first = new Taker(Mode.HANDLER, origin.subscriber(manager), (job, info) -> failTheSecond(job));
        origin.submit(2, 0, MIB);
        first.awaitSeen(2);

        first.subscription.close();

        origin.awaitNoSubscriber();
        var second = new Taker(origin.subscriber(AT_LEAST_ONCE));
        origin.publication.end();
        second.assertEndsWith(2, 2);
        origin.awaitHandled();
        patiently().until(() -> manager.statistics().receiveMemoryUsed() == 0);
    }

    @ParameterizedTest
    @CsvSource({
        "HANDLER, true, 100",
        "INLINE, true, 300000",
        "NEXT, true, 300000",
        "HANDLER, false, 300000",
        "INLINE, false, 100",
        "NEXT, false, 100"
    })
    default void aDeadLetterHasTheEventsValueBlocksAndAttributesAndTheReason(
            Mode mode, boolean published, int bytes, Rig rig) {
        var origin = new Origin(rig, "name=foreman");
        ConnectionManager manager = rig.manager("");
        SubscriptionBuilder<Job> reader =
                rig.manager("").subscribe("rejects", Job.class).from(rig.listen(manager));
        Subscription<Job> letters = null;
        if (published) {
            manager.publish("rejects", Job.class);
            letters = reader.open();
        }
        AttrList settings = AttrList.parse(AT_LEAST_ONCE + ", retries=0, dead-letter=rejects");
        var taker =
                new Taker(mode, manager.subscribe(STREAM, Job.class, settings).from(origin.contact), (job, info) -> {
                    Arrays.fill(job.array(), (byte) 0);
                    job.body().close();
                    failTheSecond(job);
                });
        origin.submit(3, bytes, bytes, AttrList.parse("unit=kelvin"));
        origin.publication.end();
        assertThatThrownBy(origin::awaitHandled).isInstanceOf(HandlerException.class);
        assertThat(taker.awaitEnd()).hasSize(1);

        // The stream that Tidegate makes keeps its letters for a reader that comes afterwards.
        letters = published ? letters : reader.open();
        Job letter = letters.next(PATIENCE);

        assertThat(letter.number()).isEqualTo(2);
        assertThat(letter.array()).hasSize(bytes);
        assertThat(letter.body().length()).isEqualTo(bytes);
        assertThat(letter.isIntact()).isTrue();
        assertThat(letters.info().attributes().toString())
                .contains(
                        "unit=kelvin",
                        "failure.stream=jobs",
                        "failure.publisher=foreman",
                        "failure.sequence=2",
                        "a bad job");
        assertThat(letters.poll(Duration.ZERO)).isNull();
    }

    @Test
    default void aDeadLetterStreamThatTidegateMadeEndsWithItsManager(Rig rig) {
        var origin = new Origin(rig, "");
        ConnectionManager manager = rig.manager("dead-letter=rejects");
        var letters = new Taker(rig.manager("").subscribe("rejects", Job.class).from(rig.listen(manager)));
        var taker = new Taker(Mode.HANDLER, origin.subscriber(manager), (job, info) -> failTheSecond(job));
        origin.submit(3);
        taker.awaitSeen(3);

        manager.close();

        letters.assertEndsWith(1, 1);
    }

    @Test
    default void aLateReaderIsToldOfTheDeadLettersThatAreNoLongerRetained(Rig rig) {
        var origin = new Origin(rig, "");
        ConnectionManager manager = rig.manager("dead-letter=rejects, memory.send=4MiB, memory.receive=4MiB");
        var taker = new Taker(Mode.HANDLER, origin.subscriber(manager), (job, info) -> {
            throw new IOException("a bad job");
        });
        origin.submit(12, 0, MIB);
        origin.publication.end();
        assertThat(taker.awaitEnd()).hasSize(12);

        var letters = new Taker(rig.manager("").subscribe("rejects", Job.class).from(rig.listen(manager)));
        manager.close();

        assertThat(letters.awaitEnd()).isEmpty();
        assertThat(letters.seen().get(0).missed())
                .isPositive()
                .isEqualTo(12 - letters.seen().size());
    }

    @Test
    default void deadLettersThatNobodyReadsDoNotStopTheSubscription(Rig rig) {
        var origin = new Origin(rig, "");
        ConnectionManager manager =
                rig.manager(AT_LEAST_ONCE + ", retries=0, dead-letter=rejects, memory.receive=4MiB, memory.send=4MiB");
        var taker = new Taker(Mode.HANDLER, origin.subscriber(manager), (job, info) -> {
            throw new IOException("a bad job");
        });

        origin.submit(12, 0, MIB);
        origin.publication.end();

        assertThat(taker.awaitEnd()).hasSize(12);
        assertThatThrownBy(origin::awaitHandled).isInstanceOf(HandlerException.class);
    }

    private static void failTheSecond(Job job) throws IOException {
        if (job.number() == 2) {
            throw new IOException("a bad job");
        }
    }
}
