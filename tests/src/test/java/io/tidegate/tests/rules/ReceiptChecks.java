package io.tidegate.tests.rules;

import static io.tidegate.tests.rules.Origin.AT_LEAST_ONCE;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.HandlerException;
import io.tidegate.Receipt;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.tests.support.Rig;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Events that are handled after their handler has returned. */
interface ReceiptChecks {
    @Test
    default void aGapAfterTheLastEventIsToldBeforeThatIsDelivered(Rig rig) {
        var origin = new Origin(rig, Origin.AT_LEAST_ONCE);
        var receipt = new CompletableFuture<Receipt>();
        var jobs = origin.subscriber("").onEvent((job, info) -> receipt.complete(info.defer()));
        origin.submit(1);
        origin.publication.reportGap(7, false);
        origin.publication.end();

        assertThat(jobs.whenDelivered())
                .failsWithin(PATIENCE)
                .withThrowableThat()
                .withMessageContaining("the last 7 events");
        assertThat(jobs.whenDelivered()).succeedsWithin(PATIENCE);
        receipt.join().done();
        jobs.awaitEnd(PATIENCE);
    }

    @Test
    default void aReceiptHandlesAnEventThatIsStillInHand(Rig rig) {
        var origin = new Origin(rig, Origin.AT_LEAST_ONCE);
        var jobs = origin.subscriber("").open();
        origin.submit(1);
        origin.publication.end();

        assertThat(jobs.next(PATIENCE).number()).isOne();
        jobs.info().defer().done();

        origin.awaitHandled();
        jobs.awaitEnd(PATIENCE);
    }

    @Test
    default void anExceptionThatCannotDescribeItselfFailsOnlyItsEvent(Rig rig) {
        var origin = new Origin(rig, "");
        var taker = new Taker(Mode.HANDLER, origin.subscriber(""), (job, info) -> {
            if (job.number() == 1) {
                throw new IllegalStateException() {
                    private static final long serialVersionUID = 1L;

                    @Override
                    public String getMessage() {
                        throw new UnsupportedOperationException();
                    }
                };
            }
        });
        origin.submit(5);
        origin.publication.end();

        assertThat(taker.awaitEnd()).hasSize(1);
        assertThat(taker.sequences()).isEqualTo(Seen.range(1, 5));
    }

    record Kept(Job job, Receipt receipt) {}

    @ParameterizedTest
    @CsvSource({"HANDLER, 100", "INLINE, 100", "NEXT, 100", "HANDLER, 300000", "INLINE, 300000", "NEXT, 300000"})
    default void receiptsFinishInAnyOrderOnAnyThreadAndKeepTheirBlocksUntilThen(Mode mode, int bodyBytes, Rig rig) {
        var origin = new Origin(rig, "");
        ConnectionManager manager = rig.manager(AT_LEAST_ONCE);
        List<Kept> kept = new CopyOnWriteArrayList<>();
        var taker = new Taker(mode, origin.subscriber(manager), (job, info) -> kept.add(new Kept(job, info.defer())));
        origin.submit(20, 10, bodyBytes);
        origin.publication.end();
        patiently().until(() -> kept.size() == 20);
        assertThat(manager.statistics().subscriptions().get(0).queued()).isEqualTo(20);

        for (int index = 19; index > 0; index--) {
            assertThat(kept.get(index).job().isIntact()).isTrue();
            assertThat(CompletableFuture.runAsync(kept.get(index).receipt()::done, Taker::onNewThread))
                    .succeedsWithin(PATIENCE);
        }
        origin.assertUnhandled(1);
        assertThat(kept.get(0).job().isIntact()).isTrue();
        kept.get(0).receipt().done();

        origin.awaitHandled();
        taker.assertEndsWith(1, 20);
        assertThatThrownBy(kept.get(0).job()::isIntact).hasMessageContaining("closed");
        assertThat(manager.statistics().subscriptions().get(0).handled()).isEqualTo(20);
        patiently().until(() -> manager.statistics().receiveMemoryUsed() == 0);
    }

    @ParameterizedTest
    @EnumSource
    default void aStreamIsDeliveredBeforeItsReceiptsAreFinishedAndEndedAfter(Mode mode, Rig rig) {
        for (String delivery : List.of("", AT_LEAST_ONCE)) {
            var origin = new Origin(rig, "");
            List<Receipt> receipts = new CopyOnWriteArrayList<>();
            var taker = new Taker(mode, origin.subscriber(delivery), (job, info) -> receipts.add(info.defer()));
            CompletableFuture<Void> delivered = taker.subscription.whenDelivered();
            CompletableFuture<Void> ended = taker.subscription.whenEnded();
            origin.submit(3);
            taker.awaitSeen(3);
            assertThat(delivered).isNotDone();

            origin.publication.end();

            assertThat(delivered).succeedsWithin(PATIENCE);
            origin.assertUnhandled(1);
            assertThat(ended).isNotDone();
            assertThat(receipts).hasSize(3).allSatisfy(Receipt::done);
            assertThat(ended).succeedsWithin(PATIENCE);
            origin.awaitHandled();
        }
    }

    @Test
    default void deliveryIsAwaitedFromSoManyPublishersThatDialIn(Rig rig) {
        ConnectionManager manager = rig.manager(AT_LEAST_ONCE);
        List<Receipt> receipts = new CopyOnWriteArrayList<>();
        Subscription<Job> subscription =
                manager.subscribe(Origin.STREAM, Job.class).onEvent((job, info) -> receipts.add(info.defer()));
        Contact contact = rig.listen(manager);

        for (int publishers = 1; publishers <= 2; publishers++) {
            assertThat(subscription.whenDelivered(2)).isNotDone();
            var origin = new Origin(rig, "");
            origin.publication.connect(contact);
            origin.submit(2);
            origin.publication.end();
            assertThat(subscription.whenDelivered(publishers)).succeedsWithin(PATIENCE);
            assertThat(receipts).hasSize(2 * publishers);
        }
        receipts.forEach(Receipt::done);
        subscription.awaitEnd(2, PATIENCE);
    }

    @Test
    default void onlyAReceiptsFirstCallCounts(Rig rig) {
        var origin = new Origin(rig, "");
        Subscription<Job> subscription =
                origin.subscriber(AT_LEAST_ONCE + ", retries=0").open();
        origin.submit(2);
        subscription.next(PATIENCE);
        Receipt first = subscription.info().defer();
        assertThat(subscription.info().defer()).isSameAs(first);
        subscription.next(PATIENCE);
        Receipt second = subscription.info().defer();
        subscription.acknowledge();

        first.done();
        first.fail(new IOException("too late"));
        origin.publication.awaitHandled(1, PATIENCE);
        second.fail(new IOException("the disk is full"));
        second.done();

        assertThatThrownBy(origin::awaitHandled)
                .isInstanceOf(HandlerException.class)
                .hasMessageContaining("the disk is full");
        assertThatThrownBy(() -> subscription.next(PATIENCE))
                .isInstanceOf(HandlerException.class)
                .hasRootCauseMessage("the disk is full");
    }

    @Test
    default void aReceiptThatOutlivesItsSubscriptionKeepsItsBlockAndHandlesNothing(Rig rig) {
        var origin = new Origin(rig, "");
        ConnectionManager manager = rig.manager(AT_LEAST_ONCE);
        Subscription<Job> subscription = origin.subscriber(manager).open();
        origin.submit(1, 0, MIB);
        Job job = subscription.next(PATIENCE);
        Receipt receipt = subscription.info().defer();

        subscription.close();
        assertThat(job.isIntact()).isTrue();
        receipt.done();

        patiently().until(() -> manager.statistics().receiveMemoryUsed() == 0);
        origin.awaitNoSubscriber();
        var next = new Taker(origin.subscriber(AT_LEAST_ONCE));
        origin.publication.end();
        next.assertEndsWith(1, 1);
    }

    @Test
    default void aMemberMayDeferMoreEventsThanItIsDealtAtOnce(Rig rig) {
        var origin = new Origin(rig, "");
        List<Receipt> receipts = new CopyOnWriteArrayList<>();
        var member = new Taker(
                Mode.HANDLER, origin.subscriber("").group("workers"), (job, info) -> receipts.add(info.defer()));
        origin.submit(100);
        origin.publication.end();

        assertThat(member.subscription.whenDelivered()).succeedsWithin(PATIENCE);
        receipts.forEach(Receipt::done);

        member.assertEndsWith(1, 100);
        origin.awaitHandled();
    }

    @ParameterizedTest
    @CsvSource({
        "'', '', false, false",
        "delivery=at-least-once, '', false, true",
        "'', delivery=at-least-once, false, true",
        "'', '', true, true",
        "delivery=at-least-once, overflow=latest, false, false"
    })
    default void anEventTellsWhetherItsPublisherKeepsIt(
            String publisher, String subscriber, boolean grouped, boolean kept, Rig rig) {
        var origin = new Origin(rig, publisher);
        SubscriptionBuilder<Job> builder = origin.subscriber(subscriber);
        Subscription<Job> subscription = (grouped ? builder.group("workers") : builder).open();
        origin.submit(1);

        subscription.next(PATIENCE);

        assertThat(subscription.info().atLeastOnce()).isEqualTo(kept);
        subscription.acknowledge();
    }
}
