package io.tidegate.internal.loop;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Flushes the links and the publications on which a burst has left something behind. It belongs to the loop.
 *
 * <p>Flushing a link while its burst goes on would cut the batches short and keep the writer off the lock. So a link
 * is flushed once its commits pause, or once its oldest frame has waited for a look or two; and between looks at a
 * running burst, the loop may nap.
 */
public final class Flusher implements PollSource {
    private static final long FIRST_LOOK_NANOS = 2_000;
    private static final long LATER_LOOK_NANOS = 100_000;
    /** A target that is known to be busy is flushed at intervals, which grow with the time that it has been so. */
    private static final long SHORTEST_INTERVAL_NANOS = 40_000;

    private static final long LONGEST_INTERVAL_NANOS = 200_000;

    /** An interval is at least this for each such target, so that flushing them stays a small part of the work. */
    private static final long NANOS_PER_TARGET = 10_000;

    private final Loop loop;
    private final List<Entry> waiting = new ArrayList<>();
    private final List<BusyEntry> busy = new ArrayList<>();
    private long busySince;
    private long busyDue;

    public Flusher(Loop loop) {
        this.loop = loop;
    }

    /** A publication whose submitters leave the end of each batch behind. */
    public interface BusyTarget {
        /** Flushes, and returns whether that will be needed again. */
        boolean flushBatch();
    }

    /** A link that has something to flush. */
    public interface Target {
        /** Returns a number that changes with each thing that is written. */
        int commits();

        void flush();
    }

    /** Returns what asks for one flush of a target, once its commits pause. That and this are for any thread. */
    public Runnable requester(Target target) {
        return new Entry(target)::request;
    }

    /** Returns what has a target flushed at intervals, until it says that it has paused. That and this are for any thread. */
    public Runnable busyRequester(BusyTarget target) {
        Job enlist = new Job(new BusyEntry(target)::enlist);
        return () -> loop.schedule(enlist);
    }

    /** It belongs to the loop. */
    private final class BusyEntry {
        private final BusyTarget target;
        private boolean listed;

        BusyEntry(BusyTarget target) {
            this.target = target;
        }

        void enlist() {
            if (busy.isEmpty()) {
                busySince = System.nanoTime();
                busyDue = busySince; // the loop may have got the core only because the burst is over
            }
            if (!listed) {
                listed = true;
                busy.add(this);
            }
            loop.needDriver(true);
        }
    }

    /** One target's wish to be flushed. */
    private final class Entry {
        private final Target target;

        private final Job enlist = new Job(this::enlist);
        private final AtomicInteger requests = new AtomicInteger();
        private final AtomicBoolean listed = new AtomicBoolean();
        private int seenCommits;
        private int seenRequests;
        /** How many looks have found the burst still running. */
        private int looks;

        private long due;

        Entry(Target target) {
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
            due = now + (looks > 0 ? LATER_LOOK_NANOS : FIRST_LOOK_NANOS);
        }

        /** A link asks once for each batch. So a new request shows that the older frames are out, and the flush can wait. */
        private boolean isRipe() {
            return target.commits() == seenCommits || looks > 1 || (looks == 1 && requests.get() == seenRequests);
        }
    }

    @Override
    public boolean poll() {
        return !(waiting.isEmpty() && busy.isEmpty()) && look();
    }

    @Override
    public long prepareToSleep() {
        long nanos = busy.isEmpty() ? Long.MAX_VALUE : Math.max(0, busyDue - System.nanoTime());
        for (int i = 0; i < waiting.size(); i++) {
            Entry entry = waiting.get(i);
            nanos = Math.min(nanos, entry.looks > 0 ? Math.max(0, entry.due - System.nanoTime()) : 0);
        }
        return nanos;
    }

    private boolean look() {
        long now = System.nanoTime();
        boolean flushed = !busy.isEmpty() && now - busyDue >= 0;
        if (flushed) {
            flushBusy(now);
        }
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
        loop.needDriver(!(waiting.isEmpty() && busy.isEmpty()));
        return flushed;
    }

    private void flushBusy(long now) {
        int kept = 0;
        for (int i = 0; i < busy.size(); i++) {
            BusyEntry entry = busy.get(i);
            entry.listed = entry.target.flushBatch();
            if (entry.listed) {
                busy.set(kept++, entry);
            }
        }
        while (busy.size() > kept) {
            busy.remove(busy.size() - 1);
        }
        long interval = Math.max(SHORTEST_INTERVAL_NANOS, Math.min((now - busySince) / 8, LONGEST_INTERVAL_NANOS));
        busyDue = System.nanoTime() + Math.max(interval, kept * NANOS_PER_TARGET);
    }
}
