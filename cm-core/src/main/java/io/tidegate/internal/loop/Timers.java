package io.tidegate.internal.loop;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A binary heap of timers that knows where each one is, so that cancelling is cheap. It belongs to the loop. */
final class Timers {
    private final List<Timer> heap = new ArrayList<>();

    private final LongSupplier clock;

    final BooleanSupplier isOwner;

    /** For a scheduler with no thread of its own. */
    Timers(LongSupplier clock) {
        this(clock, () -> true);
    }

    Timers(LongSupplier clock, BooleanSupplier isOwner) {
        this.clock = clock;
        this.isOwner = isOwner;
    }

    long now() {
        return clock.getAsLong();
    }

    void add(Timer timer) {
        heap.add(timer);
        settle(timer, heap.size() - 1);
    }

    void remove(Timer timer) {
        Timer last = heap.remove(heap.size() - 1);
        if (last != timer) {
            settle(last, timer.index);
        }
        timer.index = -1;
    }

    /** Removes and returns a timer that is due, if any is. */
    @Nullable
    Timer takeDue(long now) {
        if (nanosUntilNext(now) > 0) {
            return null;
        }
        Timer first = heap.get(0);
        remove(first);
        return first;
    }

    long nanosUntilNext(long now) {
        return heap.isEmpty() ? Long.MAX_VALUE : Math.max(0, heap.get(0).due - now);
    }

    private void settle(Timer timer, int from) {
        int at = from;
        while (at > 0 && earlier(timer, heap.get((at - 1) / 2))) {
            place(heap.get((at - 1) / 2), at);
            at = (at - 1) / 2;
        }
        for (int child = 2 * at + 1; child < heap.size(); child = 2 * at + 1) {
            if (child + 1 < heap.size() && earlier(heap.get(child + 1), heap.get(child))) {
                child++;
            }
            if (!earlier(heap.get(child), timer)) {
                break;
            }
            place(heap.get(child), at);
            at = child;
        }
        place(timer, at);
    }

    private void place(Timer timer, int at) {
        heap.set(at, timer);
        timer.index = at;
    }

    private static boolean earlier(Timer one, Timer other) {
        return one.due - other.due < 0;
    }
}
