package io.tidegate.internal.loop;

import java.util.ArrayDeque;
import java.util.Queue;

/** A loop that the test's thread turns, with a clock that moves only when it is told to. */
public final class ManualLoop implements LoopScheduler {
    private static final int MOST_JOBS = 1_000_000;

    private Timers timers = new Timers(this::now);
    private final Queue<Job> jobs = new ArrayDeque<>();
    private boolean inLoop = true;
    private long now;

    /** Runs the jobs that are waiting, and returns whether there were any. */
    public boolean turn() {
        int count = 0;
        for (Job job = jobs.poll(); job != null; job = jobs.poll()) {
            if (++count > MOST_JOBS) {
                throw new AssertionError("the loop never comes to rest");
            }
            job.run();
        }
        return count > 0;
    }

    /** Drops every job and timer. */
    public void forgetWork() {
        jobs.clear();
        timers = new Timers(this::now);
    }

    /** Runs one job, or else one timer that is due, and returns whether there was any. */
    public boolean step() {
        Job job = jobs.poll();
        Timer due = job == null ? timers.takeDue(now) : null;
        if (job != null) {
            job.run();
        } else if (due != null) {
            due.work.run();
        }
        return job != null || due != null;
    }

    public void advance(long nanos) {
        now += nanos;
    }

    /** Returns how long it would sleep. */
    public long nanosUntilTimer() {
        return timers.nanosUntilNext(now);
    }

    /** Runs work as if on another thread. */
    public void outside(Runnable work) {
        run(work, false);
    }

    /** Runs work in the loop, for a caller that may be outside it. */
    public void inside(Runnable work) {
        run(work, true);
    }

    private void run(Runnable work, boolean asLoop) {
        boolean before = inLoop;
        inLoop = asLoop;
        try {
            work.run();
        } finally {
            inLoop = before;
        }
    }

    @Override
    public long now() {
        return now;
    }

    @Override
    public Timer timer(Runnable work) {
        return new Timer(timers, work);
    }

    @Override
    public void schedule(Job job) {
        if (job.markQueued()) {
            jobs.add(job);
        }
    }

    @Override
    public void wake() {}

    @Override
    public boolean inLoop() {
        return inLoop;
    }
}
