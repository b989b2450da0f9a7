package io.tidegate.internal.channel.receive;

import io.tidegate.Contact;
import io.tidegate.TidegateException;
import io.tidegate.internal.wire.StreamNames;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Gives the subscriptions that name no publisher the streams of their own manager, for as long as that does not listen.
 * One that listens may well take a stream from its peers and publish it under the same name, which must not come round.
 * It belongs to the loop.
 */
public final class OwnPublications {
    private final SubscribedStreams streams;
    private final Map<SubscribedStream, SubscribeRequest> requests = new LinkedHashMap<>();
    private Predicate<String> isPublished = pattern -> false;
    private Runnable deliverFrames = () -> {};
    private boolean included;

    OwnPublications(SubscribedStreams streams) {
        this.streams = streams;
    }

    /**
     * Before the loop starts.
     *
     * @param publishes whether the manager publishes a stream that matches
     * @param deliver takes at once the frames that the manager has sent itself
     */
    public void include(Predicate<String> publishes, Runnable deliver) {
        isPublished = publishes;
        deliverFrames = deliver;
        included = true;
    }

    /** A stream is about to be published. Those who take it have their requests standing when this returns. */
    public void beforePublishing(String stream) {
        if (included) {
            List.copyOf(streams.listening).stream()
                    .filter(subscription -> StreamNames.matches(subscription.name, stream))
                    .forEach(this::request);
        }
    }

    /** The manager listens from now on. A subscription that has had events of its own goes on getting them. */
    public void listening() {
        included = false;
        deliverFrames.run();
        List.copyOf(requests.values()).stream()
                .filter(request -> !request.hasReceived())
                .forEach(SubscribeRequest::abandon);
        deliverFrames.run();
    }

    void subscribed(SubscribedStream subscription) {
        if (included && isPublished.test(subscription.name)) {
            request(subscription);
        }
    }

    void closed(SubscribedStream subscription) {
        requests.remove(subscription);
    }

    /** The streams of requests and replies are between a server and whoever dials it. */
    private void request(SubscribedStream subscription) {
        if (!requests.containsKey(subscription)
                && !subscription.name.startsWith("rpc:")
                && !subscription.publishers.isNamed(Contact.self())) {
            var request = new SubscribeRequest(subscription, new Own(subscription), null);
            requests.put(subscription, request);
            request.dial();
            deliverFrames.run();
        }
    }

    /** Each is an owner of its own, so it is no record. */
    private static final class Own implements SubscribeRequest.Owner {
        private final SubscribedStream subscription;

        Own(SubscribedStream subscription) {
            this.subscription = subscription;
        }

        @Override
        public Contact contact() {
            return Contact.self();
        }

        @Override
        public boolean isFound() {
            return true;
        }

        @Override
        public void finished(SubscribeRequest request, @Nullable TidegateException failure) {
            if (failure != null) {
                subscription.outcomes.failed(failure);
            }
        }

        @Override
        public void changed(SubscribeRequest request) {
            // Its ends are counted, as are those of publishers that dial in.
        }
    }
}
