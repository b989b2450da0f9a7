package io.tidegate.internal.loop;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Flushes the links on which a burst has left frames behind. It belongs to the loop.
 *
 * <p>Flushing a link while its burst goes on would cut the batches short and keep the writer off the lock. So a link
 * is flushed once its commits pause, or once its oldest frame has waited for a look or two; and between looks at a
 * running burst, the loop may nap.
 */
public final class Flusher implements PollSource {
    private static final long FIRST_LOOK_NANOS = 2_000;
    private static final long LATER_LOOK_NANOS = 100_000;
    private static final long PATIENT_NANOS = 200_000;

    private final Loop loop;
    private final List<Entry> waiting = new ArrayList<>();

    public Flusher(Loop loop) {
        this.loop = loop;
    }

    /** What has something to flush: a link, or a publication's log. */
    public interface Target {
        /** Returns a number that changes with each thing that is written. */
        int commits();

        void flush();
    }

    /** Returns what asks for one flush of a target, once its commits pause. That and this are for any thread. */
    public Runnable requester(Target target) {
        return new Entry(target, FIRST_LOOK_NANOS)::request;
    }

    /** The same for a target that is known to be busy, and is flushed after a fixed time. */
    public Runnable patientRequester(Target target) {
        return new Entry(target, PATIENT_NANOS)::request;
    }

    /** One target's wish to be flushed. */
    private final class Entry {
        private final Target target;
        private final long firstLook;
        private final Job enlist = new Job(this::enlist);
        private final AtomicInteger requests = new AtomicInteger();
        private final AtomicBoolean listed = new AtomicBoolean();
        private int seenCommits;
        private int seenRequests;
        /** How many looks have found the burst still running. */
        private int looks;

        private long due;

        Entry(Target target, long firstLook) {
            this.firstLook = firstLook;
            this.target = target;
        }

        /** From any thread. */
        void request() {
            requests.incrementAndGet();
            if (!listed.get() && listed.compareAndSet(false, true)) {
                loop.schedule(enlist);
            }
        }

        private void enlist() {
            looks = 0;
            lookAgain(System.nanoTime());
            waiting.add(this);
            loop.needDriver(true);
        }

        private void lookAgain(long now) {
            seenCommits = target.commits();
            seenRequests = requests.get();
            due = now + (looks > 0 ? LATER_LOOK_NANOS : firstLook);
            if (firstLook == PATIENT_NANOS) {
                // All patient targets are due together, so that the loop wakes once for them.
                due = Math.floorDiv(due + PATIENT_NANOS / 2, PATIENT_NANOS) * PATIENT_NANOS;
            }
        }

        /** A link asks once for each batch. So a new request shows that the older frames are out, and the flush can wait. */
        private boolean isRipe() {
            return firstLook == PATIENT_NANOS
                    || target.commits() == seenCommits
                    || looks > 1
                    || (looks == 1 && requests.get() == seenRequests);
        }
    }

    @Override
    public boolean poll() {
        return !waiting.isEmpty() && look();
    }

    @Override
    public long prepareToSleep() {
        long nanos = Long.MAX_VALUE;
        for (int i = 0; i < waiting.size(); i++) {
            Entry entry = waiting.get(i);
            nanos = Math.min(
                    nanos,
                    entry.looks > 0 || entry.firstLook == PATIENT_NANOS
                            ? Math.max(0, entry.due - System.nanoTime())
                            : 0);
        }
        return nanos;
    }

    private boolean look() {
        long now = System.nanoTime();
        boolean flushed = false;
        for (int i = waiting.size() - 1; i >= 0; i--) {
            Entry entry = waiting.get(i);
            if (now - entry.due < 0) {
                continue;
            }
            if (entry.isRipe()) {
                waiting.remove(i);
                entry.listed.set(false);
                entry.target.flush();
                flushed = true;
            } else {
                entry.looks++;
                entry.lookAgain(now);
            }
        }
        loop.needDriver(!waiting.isEmpty());
        return flushed;
    }
}
