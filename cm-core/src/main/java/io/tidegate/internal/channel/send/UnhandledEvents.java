package io.tidegate.internal.channel.send;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.TreeSet;

/**
 * The events of an at-least-once cursor that were sent and are not known to be handled, as ranges of the log's indexes.
 * Each range is in one channel's hand, or waits to be sent again. The cursor lock guards it.
 */
final class UnhandledEvents {
    /** Ranges never overlap, so one may shrink or grow while it is in a sorted set. */
    static final class Range {
        private long from;
        private long to;

        private Range(long from, long to) {
            this.from = from;
            this.to = to;
        }
    }

    private static final Comparator<Range> IN_ORDER = Comparator.comparingLong(range -> range.from);

    private final TreeSet<Range> all = new TreeSet<>(IN_ORDER);
    private final TreeSet<Range> again = new TreeSet<>(IN_ORDER);
    private long againCount;

    /** Returns the first index of all, or {@code none}. */
    long first(long none) {
        return all.isEmpty() ? none : all.first().from;
    }

    /** Returns how many wait to be sent again. */
    long againCount() {
        return againCount;
    }

    /** Returns the first of those. */
    long againFrom() {
        return again.first().from;
    }

    /** Returns how many of them follow one another from there. */
    long againRun() {
        return again.first().to - again.first().from;
    }

    /** Puts events in a hand: the first that waited to be sent again, if any do, or else new ones. */
    void sent(ArrayDeque<Range> hand, long from, long count) {
        if (againCount > 0) {
            againCount -= count;
            Range waiting = again.first();
            if (waiting.to - waiting.from == count) {
                again.remove(waiting);
                all.remove(waiting);
            }
            waiting.from += count;
        }
        Range last = hand.peekLast();
        if (last != null && last.to == from) {
            last.to += count;
        } else {
            var range = new Range(from, from + count);
            hand.add(range);
            all.add(range);
        }
    }

    /** Takes the oldest events out of a hand. */
    void handled(ArrayDeque<Range> hand, long count) {
        for (long left = count; left > 0; ) {
            Range oldest = hand.element();
            long taken = Math.min(left, oldest.to - oldest.from);
            if (taken == oldest.to - oldest.from) {
                all.remove(hand.remove());
            }
            oldest.from += taken;
            left -= taken;
        }
    }

    /** Has all that is in a hand sent again. */
    void handBack(ArrayDeque<Range> hand) {
        for (Range range = hand.poll(); range != null; range = hand.poll()) {
            again.add(range);
            againCount += range.to - range.from;
        }
    }
}
