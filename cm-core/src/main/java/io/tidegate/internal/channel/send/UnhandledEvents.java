package io.tidegate.internal.channel.send;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.TreeSet;

/**
 * The events of an at-least-once cursor that were sent and are not known to be handled, as ranges of the log's indexes.
 * Each range is in one channel's hand, or waits to be sent again. The cursor lock guards it.
 */
final class UnhandledEvents {
    private enum Kind {
        NEW,
        /** Its events may have been delivered before. */
        REPEAT,
        /** It only stands in a hand for events that were taken back, which the subscriber still counts. */
        RETURNED
    }

    /** Ranges never overlap, so one may shrink or grow while it is in a sorted set. */
    static final class Range {
        private long from;
        private long to;

        private Kind kind;

        private Range(long from, long to, Kind kind) {
            this.from = from;
            this.to = to;
            this.kind = kind;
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

    /** Returns whether they may have been delivered before. */
    boolean isAgainARepeat() {
        return again.first().kind == Kind.REPEAT;
    }

    /** Puts events in a hand: the first that waited to be sent again, if any do, or else new ones. */
    void sent(ArrayDeque<Range> hand, long from, long count) {
        Kind kind = Kind.NEW;
        if (againCount > 0) {
            againCount -= count;
            Range waiting = again.first();
            kind = waiting.kind;
            if (waiting.to - waiting.from == count) {
                again.remove(waiting);
                all.remove(waiting);
            }
            waiting.from += count;
        }
        Range last = hand.peekLast();
        if (last != null && last.to == from && last.kind == kind) {
            last.to += count;
        } else {
            var range = new Range(from, from + count, kind);
            hand.add(range);
            all.add(range);
        }
    }

    /** Takes the oldest events out of a hand, and returns how many of them had been taken back. */
    long handled(ArrayDeque<Range> hand, long count) {
        long returned = 0;
        for (long left = count; left > 0; ) {
            Range oldest = hand.element();
            long taken = Math.min(left, oldest.to - oldest.from);
            if (taken == oldest.to - oldest.from && hand.remove().kind != Kind.RETURNED) {
                all.remove(oldest);
            }
            returned += oldest.kind == Kind.RETURNED ? taken : 0;
            oldest.from += taken;
            left -= taken;
        }
        return returned;
    }

    /** Has the newest events in a hand sent again, as if for the first time. */
    void takeBack(ArrayDeque<Range> hand, long count) {
        for (long left = count; left > 0; ) {
            Range newest = hand.removeLast();
            if (newest.to - newest.from > left) {
                hand.add(newest);
                newest.to -= left;
                newest = new Range(newest.to, newest.to + left, newest.kind);
                all.add(newest);
            }
            again.add(newest);
            left -= newest.to - newest.from;
        }
        againCount += count;
        hand.add(new Range(0, count, Kind.RETURNED));
    }

    /** Has all that is in a hand sent again. */
    void handBack(ArrayDeque<Range> hand) {
        for (Range range = hand.poll(); range != null; range = hand.poll()) {
            if (range.kind != Kind.RETURNED) {
                range.kind = Kind.REPEAT;
                again.add(range);
                againCount += range.to - range.from;
            }
        }
    }
}
