package io.tidegate.tests.flow;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.flow.PublicationSubscriber;
import io.tidegate.flow.SubscriptionPublisher;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicInteger;
import org.reactivestreams.tck.TestEnvironment;
import org.reactivestreams.tck.flow.FlowPublisherVerification;
import org.reactivestreams.tck.flow.FlowSubscriberBlackboxVerification;
import org.reactivestreams.tck.flow.FlowSubscriberWhiteboxVerification;

/** The TCK's suites, each over the two managers of the run in progress. {@link TckTest} runs them one at a time. */
public final class Tck implements AutoCloseable {
    static volatile Tck run;

    private static final AttrList SETTINGS = AttrList.parse("queue=4KiB, close-timeout=1s");

    private final ConnectionManager sender = ConnectionManager.open(SETTINGS);
    private final ConnectionManager receiver = ConnectionManager.open(SETTINGS);
    private final Contact contact = sender.listen();
    private final AtomicInteger streams = new AtomicInteger();

    public record Item(long number) {}

    /** Long for a signal that must come, and short for one that must not. */
    private static TestEnvironment environment() {
        return new TestEnvironment(20_000, 50, 50);
    }

    private Publication<Item> publish() {
        return sender.publish("items." + streams.incrementAndGet(), Item.class);
    }

    /** Every Flow subscriber gets a stream of its own, with all the items. */
    private Flow.Publisher<Item> publisher(long items) {
        return new SubscriptionPublisher<>(() -> {
            Publication<Item> publication = publish();
            var feeder = new Thread(() -> feed(publication, items), "feeder");
            feeder.setDaemon(true);
            feeder.start();
            return receiver.subscribe(publication.stream(), Item.class).from(contact);
        });
    }

    private static void feed(Publication<Item> publication, long items) {
        try {
            publication.awaitSubscribers(1, FlowTest.PATIENCE);
            for (long i = 0; i < items && publication.subscribers() > 0; i++) {
                publication.submit(new Item(i));
            }
            publication.end();
        } catch (TidegateException runIsOver) {
            // The TCK leaves many subscriptions open, and they end with the managers.
        }
    }

    private Flow.Subscriber<Item> subscriber() {
        Publication<Item> publication = publish();
        receiver.subscribe(publication.stream(), Item.class).from(contact).onEvent(item -> {});
        return new PublicationSubscriber<>(publication);
    }

    @Override
    public void close() {
        try (sender) {
            receiver.close();
        }
    }

    public static final class Publishing extends FlowPublisherVerification<Item> {
        public Publishing() {
            super(environment(), 1000);
        }

        @Override
        public Flow.Publisher<Item> createFlowPublisher(long items) {
            return run.publisher(items);
        }

        @Override
        public Flow.Publisher<Item> createFailedFlowPublisher() {
            record Other(String number) {}
            String stream = run.sender.publish("other." + run.streams.incrementAndGet(), Other.class).stream();
            return new SubscriptionPublisher<>(
                    () -> run.receiver.subscribe(stream, Item.class).from(run.contact));
        }
    }

    public static final class SubscribingBlackbox extends FlowSubscriberBlackboxVerification<Item> {
        public SubscribingBlackbox() {
            super(environment());
        }

        @Override
        public Flow.Subscriber<Item> createFlowSubscriber() {
            return run.subscriber();
        }

        @Override
        public Item createElement(int number) {
            return new Item(number);
        }
    }

    public static final class SubscribingWhitebox extends FlowSubscriberWhiteboxVerification<Item> {
        public SubscribingWhitebox() {
            super(environment());
        }

        @Override
        protected Flow.Subscriber<Item> createFlowSubscriber(WhiteboxSubscriberProbe<Item> probe) {
            return new Probed(run.subscriber(), probe);
        }

        @Override
        public Item createElement(int number) {
            return new Item(number);
        }

        private record Probed(Flow.Subscriber<Item> real, WhiteboxSubscriberProbe<Item> probe)
                implements Flow.Subscriber<Item> {
            @Override
            public void onSubscribe(Flow.Subscription subscription) {
                real.onSubscribe(subscription);
                probe.registerOnSubscribe(new SubscriberPuppet() {
                    @Override
                    public void triggerRequest(long items) {
                        // The adapter asks by itself.
                    }

                    @Override
                    public void signalCancel() {
                        subscription.cancel();
                    }
                });
            }

            @Override
            public void onNext(Item item) {
                real.onNext(item);
                probe.registerOnNext(item);
            }

            @Override
            public void onError(Throwable thrown) {
                real.onError(thrown);
                probe.registerOnError(thrown);
            }

            @Override
            public void onComplete() {
                real.onComplete();
                probe.registerOnComplete();
            }
        }
    }
}
