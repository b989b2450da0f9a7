package io.tidegate.tests.conformance;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Shape.KIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Block;
import io.tidegate.ClosedException;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.Handler;
import io.tidegate.HandlerException;
import io.tidegate.tests.support.Inbox;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Shape;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How events reach a program, and what a slow or failing one does to its publisher. */
interface DeliveryChecks {
    record Tick(long number) {}

    @ParameterizedTest(name = "inline: {0}")
    @ValueSource(booleans = {false, true})
    default void aHandlerGetsEveryEventInOrder(boolean inline, Rig rig) {
        Rig.Pair pair = rig.pair();
        var inbox = new Inbox();
        var builder = pair.receiver().subscribe("parcels", Parcel.class);
        var subscription = inline ? builder.inline(inbox) : builder.onEvent(inbox);
        var parcels = pair.publish("parcels", Parcel.class);
        List<Shape> shapes = new ArrayList<>(Shape.mixed(3));
        // Enough to wrap every ring, and to need credit back several times.
        IntStream.range(0, 10_000).forEach(i -> shapes.add(Shape.array(i % 2500)));
        shapes.addAll(Shape.mixed(3));

        pair.submit(parcels, shapes);
        parcels.end();
        subscription.awaitEnd(PATIENCE);

        inbox.assertHolds(shapes);
    }

    @Test
    default void nextGivesEveryEventInOrderAndThenTheEnd(Rig rig) {
        Rig.Pair pair = rig.pair();
        var subscription = pair.receiver().subscribe("parcels", Parcel.class).open();
        var parcels = pair.publish("parcels", Parcel.class);
        assertThatThrownBy(() -> subscription.next(Duration.ofMillis(20))).isInstanceOf(DeadlineException.class);

        pair.submit(parcels, Shape.mixed(3));
        parcels.end();

        var inbox = new Inbox();
        for (Parcel parcel; (parcel = subscription.next(PATIENCE)) != null; ) {
            inbox.handle(parcel, subscription.info());
        }
        inbox.assertHolds(Shape.mixed(3));
    }

    @Test
    default void aRetainedBlockOutlivesItsHandlerAndAnyOtherIsClosed(Rig rig) {
        Rig.Pair pair = rig.pair();
        List<Block> borrowed = new CopyOnWriteArrayList<>();
        List<Parcel> kept = new CopyOnWriteArrayList<>();
        pair.receiver().subscribe("parcels", Parcel.class).onEvent(parcel -> {
            Block block = parcel.blocks().get(0);
            borrowed.add(block);
            kept.add(new Parcel(parcel.seed(), parcel.array(), List.of(block.retain())));
        });
        var parcels = pair.publish("parcels", Parcel.class);
        List<Shape> shapes = List.of(Shape.LARGE, Shape.blocks(100), Shape.LARGE, Shape.blocks(100));

        shapes.forEach(shape -> parcels.awaitHandled(pair.submit(parcels, List.of(shape)), PATIENCE));

        assertThat(kept.stream().map(Parcel::verify)).isEqualTo(shapes);
        assertThat(borrowed)
                .allSatisfy(block ->
                        assertThatThrownBy(() -> block.get(0, new byte[1])).isInstanceOf(ClosedException.class));
        kept.forEach(parcel -> parcel.blocks().forEach(Block::close));
    }

    @Test
    default void anEventSubmittedRightAfterSubscribingAlwaysArrives(Rig rig) {
        ConnectionManager publisher = rig.manager("");
        ConnectionManager subscriber = rig.manager("");
        Contact contact = rig.listen(publisher);
        var ticks = publisher.publish("ticks", Tick.class);

        for (int i = 0; i < 250; i++) {
            try (var subscription =
                    subscriber.subscribe("ticks", Tick.class).from(contact).open()) {
                ticks.submit(new Tick(i));
                assertThat(subscription.next(PATIENCE)).isEqualTo(new Tick(i));
            }
        }

        rig.onlyConnection(subscriber);
    }

    @Test
    default void aStalledSubscriberBlocksOnlyItsOwnStreamAndLosesNothing(Rig rig) {
        Rig.Pair pair = rig.pair("submit-timeout=200ms", "queue=64KiB");
        var stalled = pair.receiver().subscribe("stalled", Parcel.class).open();
        var inbox = new Inbox();
        pair.receiver().subscribe("flowing", Parcel.class).onEvent(inbox);
        var blocked = pair.publish("stalled", Parcel.class);
        var flowing = pair.publish("flowing", Parcel.class);
        List<Shape> accepted = new ArrayList<>();

        assertThatThrownBy(() -> {
                    while (accepted.size() < 1000) {
                        pair.submit(blocked, List.of(Shape.array(KIB)));
                        accepted.add(Shape.array(KIB));
                    }
                })
                .isInstanceOf(DeadlineException.class)
                .hasMessageContaining("stalled");
        List<Shape> others = List.of(Shape.SMALL, Shape.LARGE);
        flowing.awaitHandled(pair.submit(flowing, others), PATIENCE);
        inbox.assertHolds(others);

        var late = new Inbox();
        accepted.forEach(shape -> late.handle(stalled.next(PATIENCE), stalled.info()));
        // The refused event took no sequence number, and was sent to nobody.
        pair.submit(blocked, List.of(Shape.SMALL));
        accepted.add(Shape.SMALL);
        blocked.end();
        late.handle(stalled.next(PATIENCE), stalled.info());
        assertThat(stalled.next(PATIENCE)).isNull();
        late.assertHolds(accepted);
    }

    @Test
    default void awaitHandledReturnsOnlyOnceTheHandlerHas(Rig rig) throws InterruptedException {
        Rig.Pair pair = rig.pair();
        var entered = new Semaphore(0);
        var mayReturn = new Semaphore(0);
        pair.receiver().subscribe("parcels", Parcel.class).onEvent(parcel -> {
            entered.release();
            mayReturn.tryAcquire(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        });
        var parcels = pair.publish("parcels", Parcel.class);

        for (Shape shape : List.of(Shape.SMALL, Shape.LARGE)) {
            long sequence = pair.submit(parcels, List.of(shape));
            assertThat(entered.tryAcquire(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                    .isTrue();
            assertThatThrownBy(() -> parcels.awaitHandled(sequence, MOMENT))
                    .isInstanceOf(DeadlineException.class)
                    .hasMessageContaining(
                            rig.onlyConnection(pair.sender()).peer().name());
            mayReturn.release();
            parcels.awaitHandled(sequence, PATIENCE);
        }
    }

    @ParameterizedTest(name = "inline: {0}")
    @ValueSource(booleans = {false, true})
    default void aHandlersExceptionReachesBothEndsOnceAndDeliveryGoesOn(boolean inline, Rig rig) {
        Rig.Pair pair = rig.pair();
        var thrown = new IOException("the disk is full");
        List<Long> handled = new CopyOnWriteArrayList<>();
        Handler<Tick> handler = tick -> {
            if (tick.number() == 2) {
                throw thrown;
            }
            handled.add(tick.number());
        };
        var builder = pair.receiver().subscribe("ticks", Tick.class);
        var subscription = inline ? builder.inline(handler) : builder.onEvent(handler);
        var ticks = pair.publish("ticks", Tick.class);

        LongStream.rangeClosed(1, 3).forEach(number -> ticks.submit(new Tick(number)));
        ticks.end();

        assertThatThrownBy(() -> ticks.awaitHandled(3, PATIENCE))
                .isInstanceOf(HandlerException.class)
                .hasMessageContaining("the disk is full");
        assertThatThrownBy(() -> subscription.awaitEnd(PATIENCE))
                .isInstanceOf(HandlerException.class)
                .hasCauseReference(thrown);
        ticks.awaitHandled(3, PATIENCE);
        subscription.awaitEnd(PATIENCE);
        assertThat(handled).containsExactly(1L, 3L);
    }
}
