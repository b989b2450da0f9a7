package io.tidegate.internal.connection;

import io.tidegate.internal.loop.Job;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Source;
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
public final class Flusher implements Source {
    private static final long FIRST_LOOK_NANOS = 2_000;
    private static final long LATER_LOOK_NANOS = 100_000;

    private final Loop loop;
    private final List<Entry> waiting = new ArrayList<>();

    public Flusher(Loop loop) {
        this.loop = loop;
    }

    /** One link's wish to be flushed. */
    final class Entry {
        private final Outlet outlet;
        private final Job enlist = new Job(this::enlist);
        private final AtomicInteger requests = new AtomicInteger();
        private final AtomicBoolean listed = new AtomicBoolean();
        private int seenCommits;
        private int seenRequests;
        /** How many looks have found the burst still running. */
        private int looks;

        private long due;

        Entry(Outlet outlet) {
            this.outlet = outlet;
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
            seenCommits = outlet.commits();
            seenRequests = requests.get();
            due = now + (looks > 0 ? LATER_LOOK_NANOS : FIRST_LOOK_NANOS);
        }

        /** A link asks once per batch, so a new request means that older frames went out, and buys one more look. */
        private boolean isRipe() {
            return outlet.commits() == seenCommits || looks > 1 || (looks == 1 && requests.get() == seenRequests);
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
            nanos = Math.min(nanos, entry.looks > 0 ? Math.max(0, entry.due - System.nanoTime()) : 0);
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
                entry.outlet.flush();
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
