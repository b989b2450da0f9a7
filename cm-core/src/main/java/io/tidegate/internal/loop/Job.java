package io.tidegate.internal.loop;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** Work that any thread can ask the loop to do, again and again, with no garbage. Asking twice runs it once. */
public final class Job {
    private static final VarHandle QUEUED = Handles.find(MethodHandles.lookup(), "queued", boolean.class);

    private final Runnable work;
    private volatile boolean queued;

    /** The link in the loop's queue, owned by whoever set {@link #queued}. */
    @Nullable
    Job next;

    public Job(Runnable work) {
        this.work = work;
    }

    boolean markQueued() {
        return !queued && QUEUED.compareAndSet(this, false, true);
    }

    /** The flag is cleared first, so that a request made while this runs is not lost. */
    void run() {
        next = null;
        queued = false;
        work.run();
    }
}
