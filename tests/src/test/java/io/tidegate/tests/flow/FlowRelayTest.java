package io.tidegate.tests.flow;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.HandlerException;
import io.tidegate.Publication;
import io.tidegate.Receipt;
import io.tidegate.Subscription;
import io.tidegate.flow.PublicationSubscriber;
import io.tidegate.flow.SubscriptionPublisher;
import io.tidegate.tests.support.ThreeManagers;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Flow;
import org.junit.jupiter.api.Test;

class FlowRelayTest extends ThreeManagers {
    private static final String AT_LEAST_ONCE = "delivery=at-least-once, subscriber=middle";

    private PublicationSubscriber<Item> relay(String settings, Publication<Item> out) {
        var subscriber = new PublicationSubscriber<>(out);
        subscribe(new SubscriptionPublisher<>(() -> input(settings)), subscriber);
        return subscriber;
    }

    private void subscribe(Flow.Publisher<Item> publisher, Flow.Subscriber<Item> subscriber) {
        publisher.subscribe(subscriber);
        upstream.awaitSubscribers(1, PATIENCE);
    }

    @Test
    void aGapIsPassedOnToAPublication() {
        Subscription<Item> downstream = output("out");
        var relay = relay("", middle.publish("out", Item.class));

        submitThirtyAndLoseTen();

        assertThat(numbersAndGaps(downstream)).hasSize(21).containsSequence(10, -10, 21);
        assertThat(relay.whenEnded()).succeedsWithin(PATIENCE);
    }

    @Test
    void aGapThatNobodyListensForIsAnErrorAndTheEventAfterItIsNotHandled() {
        var taker = new Taker();
        subscribe(new SubscriptionPublisher<>(() -> input(AT_LEAST_ONCE)), taker);

        submit(1, 1);
        upstream.reportGap(10, false);
        long after = submit(2, 2);

        assertThat(taker.done).failsWithin(PATIENCE).withThrowableThat().withMessageContaining("missed 10 events");
        assertThat(taker.numbers).containsExactly(1);
        assertUnhandled(after);
        upstream.end();
        assertThat(numbersAndGaps(input(AT_LEAST_ONCE).open())).endsWith(2).doesNotContain(1);
    }

    @Test
    void aListenerIsToldOfAGapAndTheFlowGoesOn() {
        var taker = new Taker();
        subscribe(
                new SubscriptionPublisher<>(() -> input(""), (missed, restarted) -> taker.numbers.add((int) -missed)),
                taker);

        submitThirtyAndLoseTen();

        assertThat(taker.done).succeedsWithin(PATIENCE);
        assertThat(taker.numbers).containsSequence(10, -10, 21);
    }

    @Test
    void aGapThatTheSubscriptionAskedForIsNoError() {
        var taker = new Taker();
        subscribe(new SubscriptionPublisher<>(() -> input("overflow=latest")), taker);

        upstream.reportGap(10, false);
        submit(1, 1);
        upstream.end();

        assertThat(taker.done).succeedsWithin(PATIENCE);
        assertThat(taker.numbers).containsExactly(1);
    }

    @Test
    void anItemIsAcknowledgedOnlyOnceThePublicationsSubscriberHasHandledItEvenAfterTheEnd() {
        Subscription<Item> downstream = output("out");
        var relay = relay(AT_LEAST_ONCE, middle.publish("out", Item.class));
        long sequence = submit(1, 1);
        upstream.end();

        downstream.next(PATIENCE);
        Receipt receipt = downstream.info().defer();
        downstream.acknowledge();
        assertThat(downstream.whenDelivered()).succeedsWithin(PATIENCE);
        assertUnhandled(sequence);
        assertThat(relay.whenEnded()).isNotDone();

        receipt.done();
        assertThat(relay.whenEnded()).succeedsWithin(PATIENCE);
        upstream.awaitHandled(sequence, PATIENCE);
    }

    @Test
    void anItemThatCouldNotBeSubmittedStaysWithItsPublisher() {
        Publication<Item> out = middle.sender().publish("out", Item.class);
        var relay = relay(AT_LEAST_ONCE, out);
        out.close();

        submit(1, 2);

        assertThat(relay.whenEnded()).failsWithin(PATIENCE);
        patiently().until(() -> upstream.subscribers() == 0);
        assertLeftForSuccessor(1, 2);
    }

    @Test
    void anItemThatCouldNotBeSubmittedIsAFailureAtAPublisherThatDoesNotKeepIt() {
        Publication<Item> out = middle.sender().publish("out", Item.class);
        relay("", out);
        out.close();

        long sequence = submit(1, 1);

        assertThatThrownBy(() -> upstream.awaitHandled(sequence, PATIENCE)).isInstanceOf(HandlerException.class);
    }

    private static final class Taker implements Flow.Subscriber<Item> {
        final List<Integer> numbers = new CopyOnWriteArrayList<>();
        final CompletableFuture<Boolean> done = new CompletableFuture<>();

        @Override
        public void onSubscribe(Flow.Subscription subscription) {
            subscription.request(Long.MAX_VALUE);
        }

        @Override
        public void onNext(Item item) {
            numbers.add(item.number());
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
