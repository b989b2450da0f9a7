package io.tidegate.internal.subscribe;

import io.tidegate.ClosedException;
import io.tidegate.PeerLostException;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.internal.failure.FailureLog;
import io.tidegate.internal.loop.Signal;
import io.tidegate.internal.notice.Notices;
import io.tidegate.internal.wire.Messages;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a subscription's waits are to be told, apart from events: ends, failures and closing. Thread-safe. */
final class Outcomes {
    /** In place of a count of publishers: all that were dialled, or else one. */
    static final int ALL = -1;

    private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);

    /** Raised for every outcome. */
    final Signal changed = new Signal();

    private final String stream;
    private final int dialled;
    private final Notices notices;
    private final Map<CompletableFuture<@Nullable Void>, Integer> awaiting = new LinkedHashMap<>();
    private final FailureLog log = new FailureLog(LOG);
    private final ArrayDeque<TidegateException> failures = new ArrayDeque<>();
    private long uncounted;
    private int ended;
    private int endsTaken;
    private int dialledDone;
    private @Nullable TidegateException lastLoss;
    private volatile boolean closed;

    /** Whether {@link #endsNext} would do anything but return false. */
    private volatile boolean pending;

    Outcomes(String stream, int dialled, Notices notices) {
        this.notices = notices;
        this.stream = stream;
        this.dialled = dialled;
    }

    /** Records a failure after which the subscription goes on. */
    void failed(TidegateException failure) {
        log.warn(failure);
        change(() -> keep(failure));
    }

    /** Records that a publisher has ended its stream, and that its events are handled. */
    void streamEnded() {
        change(() -> ended++);
    }

    /** Records that no more will come from a dialled contact: with a failure, that its stream will never end. */
    void dialledDone(@Nullable TidegateException failure) {
        change(() -> {
            dialledDone++;
            if (failure != null) {
                lastLoss = failure;
                keep(failure);
            }
        });
    }

    CompletableFuture<@Nullable Void> whenEnded(int publishers) {
        var future = new CompletableFuture<@Nullable Void>();
        change(() -> awaiting.put(future, publishers));
        return future;
    }

    /** Returns false if it was closed already. */
    synchronized boolean close() {
        boolean wasOpen = !closed;
        change(() -> closed = true);
        return wasOpen;
    }

    boolean isClosed() {
        return closed;
    }

    boolean isPending() {
        return pending;
    }

    /** For {@code next}: throws a failure, or returns whether the caller has come to an end. */
    synchronized boolean endsNext() {
        try {
            checkOpen();
            throwFailure();
            if (dialled == 0 && endsTaken < ended) {
                endsTaken++;
                return true;
            }
            return allDone() && hasEnded(ALL);
        } finally {
            review();
        }
    }

    /** For {@code awaitEnd}: throws a failure, or returns whether so many publishers have ended the stream. */
    synchronized boolean hasEnded(int publishers) {
        throwFailure();
        if (publishers != ALL ? ended >= publishers : dialled == 0 ? ended > 0 : allDone() && lastLoss == null) {
            return true;
        }
        checkOpen();
        if (allDone()) {
            throw lastLoss != null
                    ? FailureLog.rethrown(lastLoss, 0)
                    : new TidegateException(
                            "stream " + stream + " had only " + ended + " publishers, not " + publishers);
        }
        return false;
    }

    synchronized int ended() {
        return ended;
    }

    void checkOpen() {
        if (closed) {
            throw new ClosedException("the subscription to stream " + stream + " is closed");
        }
    }

    private boolean allDone() {
        return dialled > 0 && dialledDone >= dialled;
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
                boolean over = hasEnded(wait.getValue());
                if (over) {
                    notices.complete(wait.getKey(), null);
                }
                return over;
            });
        } catch (TidegateException failure) {
            awaiting.keySet().forEach(future -> notices.complete(future, failure));
            awaiting.clear();
        }
    }

    private void review() {
        pending = closed || !failures.isEmpty() || allDone() || (dialled == 0 && endsTaken < ended);
    }
}
