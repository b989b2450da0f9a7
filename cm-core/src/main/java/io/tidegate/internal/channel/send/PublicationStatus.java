package io.tidegate.internal.channel.send;

import io.tidegate.Health;
import io.tidegate.Statistics;
import io.tidegate.SubscriberStatistics;
import io.tidegate.TidegateException;
import io.tidegate.internal.channel.HealthReport;
import io.tidegate.internal.statistics.Figures;
import io.tidegate.internal.task.FailureLog;
import io.tidegate.internal.wire.PeerLink;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers a publication's waits and other questions about its subscribers. Any thread may call it, and takes the cursor lock. */
public final class PublicationStatus {
    private final PublishedStream stream;

    /** Whom a wait is for. */
    public record Laggard(String who, List<PeerLink> peers, boolean waitingForWindow) {}

    PublicationStatus(PublishedStream stream) {
        this.stream = stream;
    }

    /** Returns a subscriber that has no room, if there is one, and brings the submitters' limits up to date. */
    public @Nullable Laggard blocker() {
        Laggard full = find(stream::measure, place -> place.cursor.isFull());
        StoredEvents store = stream.store;
        return store == null || stream.hasRoom() || store.writing.failure != null
                ? full
                : new Laggard("the log " + store.folder.path(), List.of(), false);
    }

    /** Returns whether an event is synced, and throws if it never will be. */
    public boolean isStored(long sequence) {
        StoredEvents store = stream.store;
        if (store == null) {
            throw new IllegalStateException("stream " + stream.name + " is not stored; publish it with log=DIR");
        }
        checkSubmitted(sequence);
        TidegateException failure = store.writing.failure;
        boolean stored = sequence <= store.writing.stored;
        if (failure != null && !stored) {
            throw FailureLog.rethrown(failure, 0);
        }
        return stored;
    }

    public boolean hasLog() {
        return stream.store != null;
    }

    /** Returns whether its log, if it has one, is written as far as it ever will be; or with {@code shut}, closed too. */
    public boolean isLogDone(boolean shut) {
        StoredEvents store = stream.store;
        return store == null || (shut ? store.writing.shut : store.writing.complete);
    }

    /** Returns a lossless subscriber that closing must wait for; or else, with {@code lossy}, one that is present. */
    public @Nullable Laggard unsettled(boolean lossy) {
        return find(place -> {
            boolean away = place.cursor.channels.isEmpty();
            boolean awaited = lossy ? !away : place.isLossless() && !(away && (place.isResumable() || place.isOwn));
            return awaited && !place.cursor.isSettled();
        });
    }

    /**
     * Returns a lossless subscriber that has yet to handle an event up to a sequence, and throws if one never will.
     *
     * @param asked the channels that have been asked to say at once when they have, which this adds to
     */
    public @Nullable Laggard behind(long sequence, Set<Object> asked) {
        checkSubmitted(sequence);
        if (hasLog()) {
            isStored(sequence);
        }
        return find(() -> throwIfAny(stream.failures.takeUpTo(sequence)), place -> {
            if (!place.isLossless() || place.cursor.firstUnhandled() > sequence) {
                return false;
            }
            for (OutChannel channel : place.cursor.channels) {
                if (asked.add(channel)) {
                    channel.askWhenHandled(
                            place.cursor.isPending(sequence) ? sequence : Math.min(sequence, channel.lastSent));
                }
            }
            return true;
        });
    }

    public int subscribers() {
        return stream.read(() -> stream.places.subscribers);
    }

    /** Returns whether there are so many subscribers. If not, it throws, once, why one that came did not join. */
    public boolean hasSubscribers(int count) {
        return stream.read(() -> {
            stream.checkOpen();
            TidegateException refusal = stream.places.refusal;
            stream.places.refusal = null;
            if (refusal != null && stream.places.subscribers < count) {
                throw FailureLog.rethrown(refusal, 0);
            }
            return stream.places.subscribers >= count;
        });
    }

    public Statistics.OfPublication statistics() {
        return stream.read(() -> {
            StoredEvents store = stream.store;
            Stream<SubscriberStatistics> places = stream.places.all.stream()
                    .sorted(Comparator.comparingLong(place -> place.serial))
                    .map(place -> place.cursor.statistics(place.name));
            long stored = store == null ? 0 : store.writing.stored;
            long last = stream.log.endIndex();
            return new Figures.PublicationRow(
                    stream.name,
                    last,
                    stream.ended,
                    store == null ? "" : store.folder.path().toString(),
                    stored,
                    store != null && !stream.hasRoom() && !stream.isFinished(),
                    Stream.concat(places, store == null ? Stream.empty() : store.places.statistics(last))
                            .toList());
        });
    }

    public Health health() {
        return stream.read(() -> {
            String failed = stream.dialled.values().stream()
                    .flatMap(subscriber -> subscriber.absence().stream())
                    .findFirst()
                    .orElse(stream.places.departures.gaveUp);
            TidegateException unwritable = stream.store == null ? null : stream.store.writing.failure;
            String recovering = stream.dialled.values().stream()
                    .flatMap(subscriber -> subscriber.redialCause().stream())
                    .findFirst()
                    .orElse(null);
            return HealthReport.of(
                    stream.closed && unwritable == null,
                    unwritable != null ? unwritable.getMessage() : failed,
                    recovering != null ? recovering : stream.places.awaited(),
                    stream.ended);
        });
    }

    /** Throws, once, if events were not delivered. */
    public void checkDelivered() {
        stream.change(() -> throwIfAny(stream.failures.takeUndelivered()));
    }

    private void checkSubmitted(long sequence) {
        if (sequence > stream.log.endIndex()) {
            throw new IllegalArgumentException(
                    "event " + sequence + " of stream " + stream.name + " has not been submitted");
        }
    }

    private @Nullable Laggard find(Predicate<Place> lags) {
        return find(() -> {}, lags);
    }

    /** One that waits for its window comes first, since such a wait is excused. */
    private @Nullable Laggard find(Runnable check, Predicate<Place> lags) {
        stream.lock();
        try {
            check.run();
            Place found = null;
            for (Place place : stream.places.all) {
                if (lags.test(place) && (found == null || place.cursor.isWaitingForWindow())) {
                    found = place;
                }
            }
            return found == null
                    ? null
                    : new Laggard(
                            found.who,
                            found.cursor.channels.stream()
                                    .map(channel -> channel.peer)
                                    .toList(),
                            found.cursor.isWaitingForWindow());
        } finally {
            stream.unlock();
        }
    }

    private static void throwIfAny(@Nullable TidegateException failure) {
        if (failure != null) {
            throw failure;
        }
    }
}
