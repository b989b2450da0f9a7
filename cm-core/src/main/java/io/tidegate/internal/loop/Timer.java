package io.tidegate.internal.loop;

/** Work that the loop does later. It can be set again and again. It belongs to the loop. */
public final class Timer {
    private final Timers timers;
    final Runnable work;
    long due;
    int index = -1;

    Timer(Timers timers, Runnable work) {
        this.timers = timers;
        this.work = work;
    }

    /** Runs the work once, after this time, in place of any earlier setting. {@link Long#MAX_VALUE} is never. */
    public void set(long nanos) {
        cancel();
        if (nanos < Long.MAX_VALUE / 2) {
            due = timers.now() + nanos;
            timers.add(this);
        }
    }

    public boolean isSet() {
        assert timers.isOwner.getAsBoolean() : "only its loop may set, cancel or ask a timer";
        return index >= 0;
    }

    public void cancel() {
        if (isSet()) {
            timers.remove(this);
        }
    }
}
