package io.tidegate.stone;

import io.tidegate.ClosedException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.relay.SharedReceipt;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Makes an event in each period. At most one tick is under way, so that ticks do not pile up behind a full stone. */
final class TimerSource<T> extends Source<T> {
    private final Duration period;
    private final Operator.WithAttributes<Long, ? extends @Nullable T> eventOf;
    private final AtomicBoolean ticking = new AtomicBoolean();
    private volatile @Nullable Future<?> schedule;

    /** Belongs to the clock's thread. */
    private long periods;

    TimerSource(Wiring wiring, String name, Duration period, Operator<Long, ? extends @Nullable T> eventOf) {
        super(wiring, "timer", name);
        if (period.isNegative() || period.isZero()) {
            throw new IllegalArgumentException("the period of " + this + " must be positive, not " + period);
        }
        this.period = period;
        this.eventOf = (tick, attributes) -> eventOf.apply(tick);
    }

    @Override
    void start() {
        schedule = wiring.threads.every(period, this::due);
    }

    private void due() {
        long tick = ++periods;
        if (state != State.OPEN) {
            stop();
        } else if (!lock.isFrozen() && ticking.compareAndSet(false, true)) {
            wiring.threads.run(() -> tick(tick));
        }
    }

    private void tick(long tick) {
        try {
            inject(tick, AttrList.empty(), SharedReceipt.NONE);
        } catch (RuntimeException e) {
            if (!(e instanceof ClosedException && state != State.OPEN)) {
                wiring.report(e);
            }
        } finally {
            ticking.set(false);
        }
    }

    @Override
    void process(Object tick, AttrList attributes, SharedReceipt receipt) {
        Object event = state == State.OPEN ? call(eventOf, tick, attributes, receipt) : null;
        if (event == null) {
            wiring.end(this);
            return;
        }
        try {
            port.send(event, attributes, receipt);
        } finally {
            EventBlocks.closeNew(event, tick);
        }
    }

    @Override
    void stop() {
        Future<?> running = schedule;
        if (running != null) {
            running.cancel(false);
        }
    }
}
