package io.tidegate.internal.loop;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one turn of the loop does: jobs, sources, sockets and timers. All but {@link #offer} belongs to the loop. */
final class DutyCycle {
    private static final VarHandle JOBS = Handles.find(MethodHandles.lookup(), "jobs", Job.class);

    /** Reading the clock costs as much as a whole event, so most turns do without, unless they call the kernel. */
    private static final int TURNS_PER_CLOCK = 32;

    private static final long LIFELINE_NANOS = 1_000_000;

    final Sockets sockets = new Sockets();
    final Timers timers;

    private final Consumer<Throwable> onFault;
    private PollSource[] sources = new PollSource[0];
    private volatile @Nullable Job jobs;
    private int untilClock;
    private boolean clockWasRead;
    private long now = System.nanoTime();
    private long selectedAt = now;

    DutyCycle(Consumer<Throwable> onFault, BooleanSupplier isOwner) {
        this.timers = new Timers(System::nanoTime, isOwner);
        this.onFault = onFault;
    }

    void add(PollSource source) {
        sources = Arrays.copyOf(sources, sources.length + 1);
        sources[sources.length - 1] = source;
    }

    /** Queues a job, from any thread, and returns false if it was queued already. */
    boolean offer(Job job) {
        if (!job.markQueued()) {
            return false;
        }
        Job newest;
        do {
            newest = jobs;
            job.next = newest;
        } while (!JOBS.compareAndSet(this, newest, job));
        return true;
    }

    boolean hasJobs() {
        return jobs != null;
    }

    /** Returns the time when the clock was last read. */
    long now() {
        return now;
    }

    boolean clockWasRead() {
        return clockWasRead;
    }

    void readClockNext() {
        untilClock = 0;
    }

    /** Takes one turn, and returns whether it found work. A fault is reported, and the loop lives on. */
    boolean take() {
        try {
            clockWasRead = false;
            boolean worked = jobs != null && runJobs();
            for (PollSource source : sources) {
                worked |= source.poll();
            }
            return --untilClock > 0 ? sockets.poll(false) || worked : keepTime() || worked;
        } catch (IOException | RuntimeException | Error e) {
            onFault.accept(e);
            return false;
        }
    }

    /** Returns how long the loop may sleep. {@link #awake} must follow. */
    long prepareToSleep() {
        long nanos = Long.MAX_VALUE;
        for (PollSource source : sources) {
            nanos = Math.min(nanos, source.prepareToSleep());
        }
        long untilTimer = timers.nanosUntilNext(System.nanoTime());
        // A sleep of under a millisecond watches no socket, so a timer may be that much late instead.
        return Math.min(nanos, untilTimer <= 0 ? 0 : Math.max(untilTimer, Sockets.SHORTEST_SLEEP_NANOS));
    }

    void awake(boolean selected) {
        for (PollSource source : sources) {
            source.awake();
        }
        now = System.nanoTime();
        if (selected) {
            selectedAt = now;
        }
        readClockNext();
    }

    private boolean keepTime() throws IOException {
        untilClock = sockets.carryEvents() ? 1 : TURNS_PER_CLOCK;
        clockWasRead = true;
        now = System.nanoTime();
        boolean all = now - selectedAt >= LIFELINE_NANOS;
        if (all) {
            selectedAt = now;
        }
        // Sockets come before timers, so that after a pause a peer is heard before it is judged.
        boolean worked = sockets.poll(all);
        for (Timer due = timers.takeDue(now); due != null; due = timers.takeDue(now)) {
            due.work.run();
        }
        return worked;
    }

    private boolean runJobs() {
        Job oldest = null;
        Job job = (Job) JOBS.getAndSet(this, (Job) null);
        while (job != null) {
            Job older = job.next;
            job.next = oldest;
            oldest = job;
            job = older;
        }
        while (oldest != null) {
            Job running = oldest;
            oldest = running.next;
            try {
                running.run();
            } catch (RuntimeException | Error e) {
                onFault.accept(e);
            }
        }
        return true;
    }
}
