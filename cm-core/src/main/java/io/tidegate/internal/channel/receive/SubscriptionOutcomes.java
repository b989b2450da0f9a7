package io.tidegate.internal.channel.receive;

import io.tidegate.ClosedException;
import io.tidegate.Health;
import io.tidegate.PeerLostException;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.internal.channel.ChannelHost;
import io.tidegate.internal.channel.HealthReport;
import io.tidegate.internal.loop.Signal;
import io.tidegate.internal.task.FailureLog;
import io.tidegate.internal.wire.Messages;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a subscription's waits are to be told, apart from events: ends, failures and closing. Thread-safe. */
public final class SubscriptionOutcomes {
    /** In place of a count of publishers: all that were dialled, or else one. */
    public static final int ALL = -1;

    private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);

    /** Raised for every outcome. */
    public final Signal changed = new Signal();

    private final String stream;
    /** Whether it takes its stream from whoever dials in. */
    private final boolean listens;

    private final ChannelHost host;
    private final Map<CompletableFuture<@Nullable Void>, BooleanSupplier> awaiting = new LinkedHashMap<>();

    /** Why each publisher that is away is so. */
    private final Map<Object, String> recovering = new LinkedHashMap<>();

    private final FailureLog log = new FailureLog(LOG);
    private final ArrayDeque<TidegateException> failures = new ArrayDeque<>();
    private long uncounted;
    private int ended;
    private int endsTaken;
    private int delivered;
    private int lost;

    private @Nullable String gaveUp;
    /** The contacts and folders that it dials; which of them are folders, may bring more events, and have not finished. */
    private final Set<Object> sources = new HashSet<>();

    private final Set<Object> folders = new HashSet<>();
    private final Set<Object> undelivered = new HashSet<>();
    private final Set<Object> unfinished = new HashSet<>();
    /** Why each of those that are lost is so, in order. */
    private final Map<Object, TidegateException> losses = new LinkedHashMap<>();

    private @Nullable TidegateException lastLoss;
    private volatile boolean closed;

    /** Whether {@link #endsNext} would do anything but return false. */
    private volatile boolean pending;

    SubscriptionOutcomes(String stream, boolean listens, ChannelHost host) {
        this.host = host;
        this.stream = stream;
        this.listens = listens;
    }

    /** Records a failure after which the subscription goes on. */
    public void failed(TidegateException failure) {
        log.warn(failure);
        change(() -> keep(failure));
    }

    /** Records that a publisher has ended its stream, and that its events are handled. */
    void streamEnded() {
        change(() -> ended++);
    }

    /** Takes back what was recorded of a stream's end, as another publication has resumed it. */
    void streamReopened(boolean wasDelivered, boolean wasEnded) {
        change(() -> {
            delivered -= wasDelivered ? 1 : 0;
            ended -= wasEnded ? 1 : 0;
            endsTaken = listens ? endsTaken : Math.min(endsTaken, ended);
        });
    }

    /** Records that a publisher has been given up, or that it no longer is. */
    synchronized void countLoss(boolean isLost) {
        lost += isLost ? 1 : -1;
    }

    /** Records a contact or a folder that is dialled from now on. */
    void expect(Object source, boolean folder) {
        change(() -> {
            sources.add(source);
            undelivered.add(source);
            unfinished.add(source);
            if (folder) {
                folders.add(source);
            }
        });
    }

    /** Records that it no longer is, and that its loss no longer matters. */
    void forget(Object source) {
        change(() -> {
            Stream.of(sources, folders, undelivered, unfinished).forEach(set -> set.remove(source));
            if (losses.remove(source) != null) {
                lastLoss = losses.values().stream()
                        .reduce((first, second) -> second)
                        .orElse(null);
            }
        });
    }

    /** Records that no more will come from a dialled contact: with a failure, that its stream will never end. */
    void sourceDone(Object source, @Nullable TidegateException failure) {
        change(() -> {
            unfinished.remove(source);
            if (failure == null) {
                undelivered.remove(source);
            } else {
                losses.put(source, failure);
                lastLoss = failure;
                keep(failure);
            }
        });
    }

    /** Records whether all the streams that a folder has had so far are delivered, and finished. More may come. */
    void folderChanged(Object folder, boolean allDelivered, boolean allFinished) {
        change(() -> {
            include(undelivered, folder, !allDelivered || delivered == 0);
            include(unfinished, folder, !allFinished || ended == 0);
        });
    }

    private static void include(Set<Object> set, Object source, boolean wanted) {
        if (wanted) {
            set.add(source);
        } else {
            set.remove(source);
        }
    }

    /** Records that the consumer has taken a stream's last event. */
    void streamDelivered() {
        change(() -> delivered++);
    }

    /** Records that so many streams were published and ended during a break. */
    void streamsEndedUnseen(long count) {
        int more = (int) Math.min(count, Integer.MAX_VALUE / 2 - Math.max(ended, delivered));
        change(() -> {
            ended += more;
            delivered += more;
        });
    }

    /** Records that it has taken all that will come from a dialled contact. */
    void sourceDelivered(Object source) {
        change(() -> undelivered.remove(source));
    }

    /** Records why a publisher is dialled again or waited for; or with null, that it no longer is. */
    synchronized void recovering(Object publisher, @Nullable String cause) {
        recovering.compute(publisher, (unused, former) -> cause);
    }

    synchronized void gaveUp(String cause) {
        gaveUp = cause;
    }

    /** A publisher that joins may be the one that was awaited, or its replacement. */
    synchronized void publisherJoined(ResumePosition position) {
        recovering.remove(position);
        gaveUp = null;
    }

    public synchronized Health health() {
        String failed = lastLoss != null ? lastLoss.getMessage() : gaveUp;
        return HealthReport.of(
                closed, failed, recovering.values().stream().findFirst().orElse(null), allDone());
    }

    /** Returns a future for so many publishers' ends; or without {@code handled}, for the taking of their last events. */
    public CompletableFuture<@Nullable Void> when(int publishers, boolean handled) {
        var future = new CompletableFuture<@Nullable Void>();
        change(() -> awaiting.put(future, () -> hasEnded(publishers) || (!handled && hasDelivered(publishers))));
        return future;
    }

    public void close() {
        change(() -> closed = true);
    }

    public boolean isClosed() {
        return closed;
    }

    public boolean isPending() {
        return pending;
    }

    /** For {@code next}: throws a failure, or returns whether the caller has come to an end; with {@code each}, of any publisher. */
    public synchronized boolean endsNext(boolean each) {
        try {
            checkOpen();
            throwFailure();
            if (listens && endsTaken < ended) {
                endsTaken = each ? endsTaken + 1 : ended;
                return each;
            }
            boolean atEnd = hasUntakenEnd();
            endsTaken = atEnd ? ended : endsTaken;
            return atEnd && hasEnded(ALL);
        } finally {
            review();
        }
    }

    /** For {@code awaitEnd}: throws a failure, or returns whether so many publishers have ended the stream. */
    public synchronized boolean hasEnded(int publishers) {
        throwFailure();
        if (publishers != ALL ? ended >= publishers : listens ? ended > 0 : allDone() && lastLoss == null) {
            return true;
        }
        checkOpen();
        if (allDone() && (folders.isEmpty() || publishers == ALL)) {
            throw lastLoss != null
                    ? FailureLog.rethrown(lastLoss, 0)
                    : new TidegateException(
                            "stream " + stream + " had only " + ended + " publishers, not " + publishers);
        }
        return false;
    }

    public synchronized int ended() {
        return ended;
    }

    /** A folder that has had no end never counts as finished, so then only its losses tell. */
    synchronized boolean isOver(int publishers) {
        return ended + lost >= publishers
                && failures.isEmpty()
                && recovering.isEmpty()
                && (unfinished.isEmpty() || (ended == 0 && folders.containsAll(unfinished)));
    }

    public void checkOpen() {
        if (closed) {
            throw new ClosedException("the subscription to stream " + stream + " is closed");
        }
    }

    private boolean hasDelivered(int publishers) {
        return publishers != ALL
                ? delivered >= publishers
                : listens ? delivered > 0 : !sources.isEmpty() && undelivered.isEmpty();
    }

    private boolean allDone() {
        return !listens && !sources.isEmpty() && unfinished.isEmpty();
    }

    /** A folder may bring more publishers, so {@code next} waits again after telling of its end. */
    private boolean hasUntakenEnd() {
        return allDone() && (folders.isEmpty() || endsTaken < ended);
    }

    /** A lost publisher is always kept, so that a flood of other failures cannot hide it. */
    private void keep(TidegateException failure) {
        int room = failure instanceof PeerLostException ? Messages.CHANNEL_LIMIT : FailureLog.KEPT;
        if (failures.size() < room) {
            failures.add(failure);
        } else {
            uncounted++;
        }
    }

    private void throwFailure() {
        TidegateException failure = failures.poll();
        if (failure != null) {
            long others = uncounted;
            uncounted = 0;
            throw FailureLog.rethrown(failure, others);
        }
    }

    private void change(Runnable change) {
        synchronized (this) {
            change.run();
            completeAwaiting();
            review();
        }
        changed.raise();
    }

    private void completeAwaiting() {
        try {
            awaiting.entrySet().removeIf(wait -> {
                boolean over = wait.getValue().getAsBoolean();
                if (over) {
                    host.complete(wait.getKey(), null);
                }
                return over;
            });
        } catch (TidegateException failure) {
            awaiting.keySet().forEach(future -> host.complete(future, failure));
            awaiting.clear();
        }
    }

    private void review() {
        pending = closed || !failures.isEmpty() || hasUntakenEnd() || (listens && endsTaken < ended);
    }
}
