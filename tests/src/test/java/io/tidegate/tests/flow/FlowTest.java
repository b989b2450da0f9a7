package io.tidegate.tests.flow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tidegate.Block;
import io.tidegate.ClosedException;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrList;
import io.tidegate.flow.PublicationSubscriber;
import io.tidegate.flow.SubscriptionPublisher;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FlowTest {
    static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final AttrList SETTINGS = AttrList.parse("queue=4KiB, redial-timeout=0s");

    record Item(long[] number, Block bytes) {}

    private final ConnectionManager sender = ConnectionManager.open(SETTINGS);
    private final ConnectionManager receiver = ConnectionManager.open(SETTINGS);
    private final Contact contact = sender.listen();
    private final Publication<Item> items = sender.publish("items", Item.class);
    private final Upstream upstream = new Upstream();

    @AfterEach
    void closeManagers() {
        try (sender) {
            receiver.close();
        }
    }

    @Test
    void withoutDemandThePublicationFillsAndThenNothingIsLost() {
        Taker taker = take(subscription());
        long sent = 0;
        while (sent < 100_000 && items.trySubmit(item(sent)) != 0) {
            sent++;
        }
        items.end();
        assertThat(sent).isBetween(1L, 99_999L);
        assertThat(taker.numbers).isEmpty();
        taker.subscription.request(sent);
        assertThat(taker.done).succeedsWithin(PATIENCE);
        assertThat(taker.numbers).hasSize((int) sent).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void aPublisherThatLeavesIsAnErrorAfterItsEvents() {
        Taker taker = take(subscription());
        taker.subscription.request(1);
        items.submit(item(7));
        items.close();
        assertThat(taker.done).failsWithin(PATIENCE).withThrowableThat().withCauseInstanceOf(PeerLostException.class);
        assertThat(taker.numbers).containsExactly(7L);
    }

    @Test
    void anEventThatWasNeverAskedForGoesToAnotherMemberAfterCancelling() {
        Taker taker = take(subscription().group("workers"));
        items.submit(item(7));
        await().during(Duration.ofMillis(150)).atMost(PATIENCE).until(taker.numbers::isEmpty);
        Subscription<Item> other = subscription().group("workers").open();
        taker.subscription.cancel();
        assertThat(other.next(PATIENCE).number()).containsExactly(7);
        other.acknowledge();
        assertThat(taker.done).isNotDone();
    }

    @Test
    void closingTheManagerIsAnErrorEvenWithNoDemand() {
        Taker taker = take(subscription());
        items.submit(item(7));
        receiver.close();
        assertThat(taker.done).failsWithin(PATIENCE).withThrowableThat().withCauseInstanceOf(ClosedException.class);
    }

    @Test
    void aFullPublicationStopsTheDemandAndHeldItemsKeepTheirArraysAndBlocks() {
        Subscription<Item> slow = subscription().open();
        var subscriber = subscriber();
        long[] reused = {0};
        for (; reused[0] < Math.min(upstream.requested.get(), 100_000); reused[0]++) {
            try (Block block = sender.allocate(8)) {
                block.put(0, reused);
                subscriber.onNext(new Item(reused, block));
            }
        }
        subscriber.onComplete();
        assertThat(reused[0]).isBetween(64L, 99_999L);
        for (long i = 0; i < reused[0]; i++) {
            Item item = slow.next(PATIENCE);
            long[] inBlock = {-1};
            item.bytes().get(0, inBlock);
            assertThat(item.number()).containsExactly(i).isEqualTo(inBlock);
        }
        assertThat(slow.next(PATIENCE)).isNull();
        assertThat(subscriber.whenEnded()).succeedsWithin(PATIENCE);
    }

    @Test
    void anErrorLeavesWithoutEndingTheStream() {
        Subscription<Item> taken = subscription().open();
        var subscriber = subscriber();
        subscriber.onNext(item(7));
        subscriber.onError(new IOException("sensor failed"));
        assertThat(taken.next(PATIENCE).number()).containsExactly(7);
        assertThatThrownBy(() -> taken.next(PATIENCE)).isInstanceOf(PeerLostException.class);
        assertThat(subscriber.whenEnded())
                .failsWithin(PATIENCE)
                .withThrowableThat()
                .withCauseInstanceOf(IOException.class);
    }

    @Test
    void aPublicationThatThrowsCancelsTheFlow() {
        var subscriber = subscriber();
        items.close();
        subscriber.onNext(item(7));
        assertThat(upstream.cancelled).isTrue();
        assertThat(subscriber.whenEnded())
                .failsWithin(PATIENCE)
                .withThrowableThat()
                .withCauseInstanceOf(ClosedException.class);
    }

    private static Item item(long number) {
        return new Item(new long[] {number}, null);
    }

    private SubscriptionBuilder<Item> subscription() {
        return receiver.subscribe("items", Item.class).from(contact);
    }

    private PublicationSubscriber<Item> subscriber() {
        var subscriber = new PublicationSubscriber<>(items);
        subscriber.onSubscribe(upstream);
        return subscriber;
    }

    private Taker take(SubscriptionBuilder<Item> builder) {
        var taker = new Taker();
        new SubscriptionPublisher<>(() -> builder).subscribe(taker);
        items.awaitSubscribers(1, PATIENCE);
        return taker;
    }

    private static final class Upstream implements Flow.Subscription {
        final AtomicLong requested = new AtomicLong();
        final AtomicBoolean cancelled = new AtomicBoolean();

        @Override
        public void request(long count) {
            requested.addAndGet(count);
        }

        @Override
        public void cancel() {
            cancelled.set(true);
        }
    }

    private static final class Taker implements Flow.Subscriber<Item> {
        final List<Long> numbers = new CopyOnWriteArrayList<>();
        final CompletableFuture<Boolean> done = new CompletableFuture<>();
        Flow.Subscription subscription;

        @Override
        public void onSubscribe(Flow.Subscription given) {
            subscription = given;
        }

        @Override
        public void onNext(Item item) {
            numbers.add(item.number()[0]);
        }

        @Override
        public void onError(Throwable thrown) {
            done.completeExceptionally(thrown);
        }

        @Override
        public void onComplete() {
            done.complete(true);
        }
    }
}
