package io.tidegate.internal.channel.send;

import io.tidegate.internal.store.LogFolder;
import io.tidegate.internal.task.Worker;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Reads one log for all its subscribers, a step for each in turn, on one thread while there is work. Thread-safe. */
final class Replayer {
    private final Supplier<StoredKeys> newKeys;
    private final Worker worker;
    /** Its monitor guards it. */
    private final Set<ReplayLog> asking = new LinkedHashSet<>();

    private volatile boolean closed;
    /** The worker's. */
    private @Nullable StoredKeys keys;

    Replayer(PublishedStream stream, LogFolder folder, long perKey, Executor threads) {
        newKeys = () -> new StoredKeys(stream, folder, perKey);
        worker = new Worker(threads, this::work);
    }

    /** Has a step taken for a log: to fill it, or to close its file. */
    void request(ReplayLog log) {
        synchronized (asking) {
            asking.add(log);
        }
        worker.request();
    }

    void close() {
        closed = true;
        worker.request();
    }

    /** For the worker. */
    StoredKeys keys() {
        keys = keys != null ? keys : newKeys.get();
        return keys;
    }

    private void work() {
        for (ReplayLog next = takeNext(); next != null; next = takeNext()) {
            next.reader.step();
        }
        if (closed && keys != null) {
            try {
                keys.close();
            } catch (IOException e) {
                LoggerFactory.getLogger(Replayer.class).debug("closing a file that was only read failed", e);
            }
        }
    }

    private @Nullable ReplayLog takeNext() {
        synchronized (asking) {
            ReplayLog next = asking.isEmpty() ? null : asking.iterator().next();
            asking.remove(next);
            return next;
        }
    }
}
