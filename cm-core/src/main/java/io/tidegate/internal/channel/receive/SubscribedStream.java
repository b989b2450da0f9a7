package io.tidegate.internal.channel.receive;

import io.tidegate.Contact;
import io.tidegate.Peer;
import io.tidegate.Statistics;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.channel.ChannelHost;
import io.tidegate.internal.channel.SubscribeOptions;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.settings.Overflow;
import io.tidegate.internal.statistics.Figures;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** The state of one subscription, whatever its event type: its requests and its channels. It belongs to the loop. */
public final class SubscribedStream {
    /** Whoever takes the events. */
    public interface Taker {
        /** There is something to take, and nobody is taking. Called by the loop. */
        void wake();

        /** Sends an event that has failed for good to the dead-letter stream, and then finishes it. From any thread. */
        void deadLetter(HeldEvent event, String reason);
    }

    /** What a builder has gathered. */
    public record Spec(
            String stream, Class<?> type, AttrList settings, List<Contact> publishers, SubscribeOptions options) {}

    // For any thread.
    public final String name;
    public final SubscriptionOutcomes outcomes;
    public final ReadyChannels ready = new ReadyChannels();
    public final HandlerClock clock;
    /** The loop's. */
    public final DialledPublishers publishers = new DialledPublishers(this);

    final SubscribedStreams registry;
    final ChannelHost host;
    final Class<?> type;
    final AttrList settings;
    final SubscribeOptions options;
    final Taker consumer;
    final long retries;
    final boolean readsInPlace;
    final boolean pullsOnDemand;

    /** The memory of pulled events that the consumer has not finished with. */
    final AtomicLong held = new AtomicLong();

    final AtomicLong missedInAll = new AtomicLong();
    final AtomicLong failedInAll = new AtomicLong();

    final Set<InChannel> channels = new LinkedHashSet<>();
    final Set<SubscribeRequest> requests = new LinkedHashSet<>();
    final ResumePositions positions;
    final FilterCounts filterCounts;

    private final List<Contact> firstPublishers;
    private final boolean deadLetters;
    private long receivedEarlier;
    private long finishedEarlier;

    /** From any thread. */
    public SubscribedStream(SubscribedStreams registry, Spec spec, Taker consumer) {
        this.registry = registry;
        this.consumer = consumer;
        host = registry.host;
        name = spec.stream;
        type = spec.type;
        settings = spec.settings;
        options = spec.options;
        firstPublishers = spec.publishers;
        clock = new HandlerClock(host.loop()::now);
        retries = settings.get(Keys.RETRIES);
        readsInPlace = settings.get(Keys.READ_IN_PLACE);
        pullsOnDemand = options.onDemand();
        deadLetters = !settings.get(Keys.DEAD_LETTER).isEmpty();
        outcomes = new SubscriptionOutcomes(name, firstPublishers.isEmpty(), host);
        positions = new ResumePositions(outcomes);
        filterCounts = new FilterCounts(host);
    }

    /** Asks its publishers, and returns the requests that are to be answered. */
    public List<Answer> start() {
        assert host.loop().inLoop();
        registry.add(this, firstPublishers.isEmpty());
        return firstPublishers.isEmpty() ? List.copyOf(requests) : publishers.start(firstPublishers);
    }

    /** Tells the publishers how far it came. With {@code keepsPlace} they hold its places, as they would after a crash. */
    public void close(boolean keepsPlace) {
        assert host.loop().inLoop();
        publishers.close();
        List.copyOf(requests).forEach(request -> request.cancel(keepsPlace));
        List.copyOf(channels).forEach(channel -> channel.retire(keepsPlace));
        registry.remove(this);
    }

    public boolean isOver(int publishers) {
        assert host.loop().inLoop();
        boolean joining = requests.stream().anyMatch(request -> request.owner == null && !request.isSettled());
        return channels.isEmpty() && !joining && outcomes.isOver(publishers);
    }

    /** From any thread. */
    public boolean asksForDrops() {
        Overflow overflow = options.overflow().orElse(Overflow.BLOCK);
        return overflow == Overflow.DROP_OLDEST || overflow == Overflow.LATEST;
    }

    boolean hasDeadLetters() {
        return deadLetters;
    }

    /** A channel has something new. */
    void ready(ReceiveCursor cursor) {
        if (ready.add(cursor)) {
            consumer.wake();
        }
    }

    /** Lets go of a channel, and keeps its counts. */
    void retired(InChannel channel) {
        channels.remove(channel);
        receivedEarlier += channel.received() - channel.returned;
        finishedEarlier += channel.acks.finished() - channel.acks.withdrawnCount();
    }

    Statistics.OfSubscription statistics() {
        long failed = failedInAll.get();
        long received = 0;
        long finished = 0;
        long withdrawn = 0;
        for (InChannel channel : channels) {
            received += channel.received() - channel.returned;
            withdrawn += channel.acks.withdrawnCount();
            finished += channel.acks.finished();
        }
        return new Figures.SubscriptionRow(
                name,
                options.isGroup() ? "group " + options.group() : options.name(),
                receivedEarlier + received,
                Math.max(0, finishedEarlier + finished - withdrawn - failed),
                failed,
                missedInAll.get(),
                received - finished,
                filterCounts.evaluated(),
                filterCounts.unevaluated(),
                clock.nanos(),
                channels.stream()
                        .map(channel -> channel.peer.peer())
                        .distinct()
                        .map(Peer::name)
                        .toList());
    }
}
