package io.tidegate.internal.channel.send;

import io.tidegate.Publication;
import io.tidegate.TidegateException;
import io.tidegate.internal.task.FailureLog;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A publication's failures that no caller has been told of yet, and their log. The cursor lock guards it. */
final class PublicationFailures {
    private static final Logger LOG = LoggerFactory.getLogger(Publication.class);

    private final FailureLog log = new FailureLog(LOG);
    private final List<TidegateException> unlogged = new ArrayList<>();
    private final Runnable onLog;
    private final List<Entry> entries = new ArrayList<>();

    /** Some failures, from the one with this sequence to the one with {@code last}. */
    private record Entry(long sequence, long last, long count, TidegateException failure, boolean undelivered) {}

    /** {@code onLog} has the loop come for what is to be logged. */
    PublicationFailures(Runnable onLog) {
        this.onLog = onLog;
    }

    /** Has a failure logged, once the lock is free. */
    void log(TidegateException failure) {
        unlogged.add(failure);
        onLog.run();
    }

    List<TidegateException> takeUnlogged() {
        if (unlogged.isEmpty()) {
            return List.of();
        }
        List<TidegateException> taken = List.copyOf(unlogged);
        unlogged.clear();
        return taken;
    }

    /** Needs no lock. */
    void write(List<TidegateException> failures) {
        for (int i = 0; i < failures.size(); i++) {
            log.warn(failures.get(i));
        }
    }

    /** {@code undelivered} marks events that never reached their subscriber, which even closing must report. */
    void add(long sequence, TidegateException failure, boolean undelivered) {
        log(failure);
        keep(sequence, failure, undelivered);
    }

    /** As {@link #add}, for a failure that matters only to a caller who asks. */
    void keep(long sequence, TidegateException failure, boolean undelivered) {
        // At the limit a failure is only counted, with the newest of its kind.
        for (int i = entries.size() - 1; i >= 0 && entries.size() >= FailureLog.KEPT; i--) {
            Entry old = entries.get(i);
            if (old.undelivered == undelivered) {
                long first = Math.min(old.sequence, sequence);
                entries.set(i, new Entry(first, Math.max(old.last, sequence), old.count + 1, old.failure, undelivered));
                return;
            }
        }
        entries.add(new Entry(sequence, sequence, 1, failure, undelivered));
    }

    /** Takes the failures of events up to a sequence, as one exception. */
    @Nullable
    TidegateException takeUpTo(long sequence) {
        if (entries.isEmpty()) {
            return null;
        }
        // Counted failures may lie beyond the sequence, and those must fail a later wait too.
        List<Entry> beyond = entries.stream()
                .filter(entry -> entry.sequence <= sequence && entry.last > sequence)
                .map(entry -> new Entry(sequence + 1, entry.last, entry.count, entry.failure, entry.undelivered))
                .toList();
        TidegateException failure = take(entry -> entry.sequence <= sequence);
        entries.addAll(beyond);
        return failure;
    }

    /** Takes what closing must report. A wait for those events, on another thread, must still not succeed. */
    @Nullable
    TidegateException takeUndelivered() {
        List<Entry> forWaits = entries.stream()
                .filter(Entry::undelivered)
                .map(entry -> new Entry(entry.sequence, entry.last, entry.count, entry.failure, false))
                .toList();
        TidegateException failure = take(Entry::undelivered);
        entries.addAll(forWaits);
        return failure;
    }

    private @Nullable TidegateException take(Predicate<Entry> wanted) {
        List<Entry> taken = entries.stream().filter(wanted).toList();
        entries.removeIf(wanted);
        long count = taken.stream().mapToLong(Entry::count).sum();
        return taken.isEmpty() ? null : FailureLog.rethrown(taken.get(0).failure, count - 1);
    }
}
