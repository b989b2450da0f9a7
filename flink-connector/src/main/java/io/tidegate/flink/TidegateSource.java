package io.tidegate.flink;

import io.tidegate.Contact;
import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrList;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads a stream into a Flink job, with one split for each publisher and stream. It is exactly-once from a publisher with a log,
 * whose position is in each checkpoint. From one without, it is at-least-once: events are acknowledged when a checkpoint
 * completes. Whatever is lost fails the job. Immutable.
 *
 * @param <T> the event type
 */
public final class TidegateSource<T> implements Source<T, PublisherSplit, EnumeratorState>, ResultTypeQueryable<T> {
    private static final long serialVersionUID = 1L;

    /** What it was built with. */
    private final SourceSettings<T> settings;
    /** What its places are named for. It is chosen here, so as to outlast a failure before the first checkpoint. */
    private final String name = "flink-" + UUID.randomUUID();

    private TidegateSource(SourceSettings<T> settings) {
        this.settings = settings;
    }

    /**
     * {@return a builder for a stream, or for a pattern with {@code *}} The blocks of a {@link DynamicEvent} become byte arrays.
     *
     * @throws FormatException if the class cannot be an event, or can hold a block
     */
    public static <T> Builder<T> builder(String stream, Class<T> type) {
        return new Builder<>(stream, type);
    }

    @Override
    public Boundedness getBoundedness() {
        return settings.isBounded() ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public TypeInformation<T> getProducedType() {
        return TidegateTypes.of(settings.type());
    }

    @Override
    public SourceReader<T, PublisherSplit> createReader(SourceReaderContext context) {
        return new PublisherReader<>(context, settings);
    }

    @Override
    public SplitEnumerator<PublisherSplit, EnumeratorState> createEnumerator(
            SplitEnumeratorContext<PublisherSplit> context) {
        return new PublisherEnumerator(
                context, settings, new EnumeratorState(name, Map.of(), Set.of(), List.of(), false), false);
    }

    @Override
    public SplitEnumerator<PublisherSplit, EnumeratorState> restoreEnumerator(
            SplitEnumeratorContext<PublisherSplit> context, EnumeratorState state) {
        return new PublisherEnumerator(context, settings, state, true);
    }

    @Override
    public SimpleVersionedSerializer<PublisherSplit> getSplitSerializer() {
        return new StateSerializer.OfSplit();
    }

    @Override
    public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
        return new StateSerializer.OfEnumerator();
    }

    /**
     * Describes a source. It belongs to one thread.
     *
     * @param <T> the event type
     */
    public static final class Builder<T> {
        private final String stream;
        private final Class<T> type;
        private final List<String> contacts = new ArrayList<>();
        private final List<String> filters = new ArrayList<>();
        private AttrList manager = AttrList.empty();
        private AttrList subscription = AttrList.empty();
        private @Nullable SerializableFunction<T, Instant> timestamps;
        private int publishers;
        private boolean toleratesLoss;
        private Duration discoveryInterval = Duration.ofSeconds(1);
        private Duration receiptTimeout = Duration.ofMinutes(15);

        private Builder(String stream, Class<T> type) {
            TidegateTypes.of(type);
            this.stream = stream;
            this.type = type;
        }

        /** Adds a publisher, or a {@linkplain Contact#folder folder} that is followed. A path must be valid on every host of the cluster. */
        public Builder<T> from(Contact publisher) {
            contacts.add(publisher.toString());
            return this;
        }

        /** Takes only the events for which an expression holds, as {@link SubscriptionBuilder#where} does. */
        public Builder<T> where(String expression) {
            filters.add(expression);
            return this;
        }

        /** Adds settings for the managers of the enumerator and the readers. */
        public Builder<T> manager(AttrList settings) {
            manager = manager.merge(settings);
            return this;
        }

        /** Adds settings for the subscriptions. Here {@code start} is {@code earliest} by default, and is for the publishers that a new job finds at once. */
        public Builder<T> subscription(AttrList settings) {
            subscription = subscription.merge(settings);
            return this;
        }

        /** Gives each event a timestamp, which a watermark strategy then needs no assigner for. */
        public Builder<T> timestamps(SerializableFunction<T, Instant> timeOfEvent) {
            timestamps = timeOfEvent;
            return this;
        }

        /** Makes the source finish once all the publishers that it has found have ended the stream. */
        public Builder<T> bounded() {
            return bounded(1);
        }

        /** As {@link #bounded()}, but not before it has found this many. With a pattern, each stream counts. */
        public Builder<T> bounded(int publishers) {
            if (publishers < 1) {
                throw new IllegalArgumentException("a bounded source needs 1 publisher or more, not " + publishers);
            }
            this.publishers = publishers;
            return this;
        }

        /** Makes a gap, an unreadable event or a lost publisher a warning and a count in {@code numRecordsInErrors}, and no failure. */
        public Builder<T> tolerateLoss() {
            toleratesLoss = true;
            return this;
        }

        /** Sets how often it looks for publishers. The default is a second. */
        public Builder<T> discoveryInterval(Duration interval) {
            discoveryInterval = BuilderChecks.positive("discoveryInterval", interval);
            return this;
        }

        /** Sets how long events without a log may wait for a checkpoint before the job fails. The default is 15 minutes. */
        public Builder<T> receiptTimeout(Duration timeout) {
            receiptTimeout = BuilderChecks.positive("receiptTimeout", timeout);
            return this;
        }

        /**
         * {@return the source, for one place in one job}
         *
         * @throws IllegalArgumentException if it has no contact, or a setting that would break its guarantee
         */
        public TidegateSource<T> build() {
            if (contacts.isEmpty()) {
                throw new IllegalArgumentException("the source of stream " + stream + " needs from(contact)");
            }
            BuilderChecks.refuse(manager.merge(subscription), "subscriber", "delivery", "overflow", "dead-letter");
            BuilderChecks.refuse(manager, "start");
            if (subscription.value("start").filter("retained"::equals).isPresent()) {
                throw new IllegalArgumentException(
                        "start=retained would be another place after each failure; use earliest, latest, a sequence or an instant");
            }
            return new TidegateSource<>(new SourceSettings<>(
                    stream,
                    type,
                    List.copyOf(contacts),
                    manager.toString(),
                    subscription.toString(),
                    List.copyOf(filters),
                    timestamps,
                    publishers,
                    toleratesLoss,
                    discoveryInterval,
                    receiptTimeout,
                    Instant.now()));
        }
    }
}
