package io.tidegate.internal.channel.send;

import io.tidegate.TidegateException;
import io.tidegate.internal.filter.Filter;
import io.tidegate.internal.log.EventLog;
import io.tidegate.internal.log.Gaps;
import io.tidegate.internal.log.LogPosition;
import io.tidegate.internal.settings.Overflow;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A log that one cursor has to itself, because it is owed other events than the stream's log holds: those that pass its
 * filter, the last of each key, or those on disk. The cursor lock guards it, but where a subclass says otherwise.
 */
public abstract sealed class OwnLog permits FilteredLog, ReplayLog {
    final EventLog<LargeEvent> log;
    final @Nullable SubscriberFilter filter;
    final PublishedStream stream;
    final LargeEvent.Hold hold;
    /** The offset below which its subscriber has room. */
    volatile long roomUntil = Long.MAX_VALUE;

    volatile boolean closed;
    /** Set for {@code latest} on a stream with keys: the newest event of each that has come since the log was last filled. */
    final @Nullable LastValues newest;

    private Gaps newestGaps;
    private long droppedTaken;

    OwnLog(PublishedStream stream, DeliveryTerms terms, @Nullable Filter where, Gaps gaps) {
        LargeEvent.Hold kind = terms.isLossless() ? LargeEvent.Hold.FIRM : LargeEvent.Hold.LOOSE;
        this.stream = stream;
        hold = kind;
        filter = where == null ? null : new SubscriberFilter(where, stream.formats);
        newest = isLatestPerKey(stream, terms) ? new LastValues(1) : null;
        newestGaps = gaps;
        log = new EventLog<>(stream.host.pages(), gaps, event -> event.move(kind, null));
    }

    static boolean isLatestPerKey(PublishedStream stream, DeliveryTerms terms) {
        return stream.keys != null && terms.overflow() == Overflow.LATEST;
    }

    /** Takes in more of the stream, or has that done, as far as its subscriber has room. {@code served} if that is there. */
    abstract void fill(boolean served);

    /** Returns the sequence up to which it has taken in the stream. */
    abstract long scanned();

    /** Returns how many events it has yet to take in. */
    abstract long unscanned();

    /** Returns where it is reading the stream's log, if it is. */
    abstract @Nullable LogPosition<LargeEvent> scan();

    /** Returns the totals of the whole stream, which is finished and taken in. */
    abstract Gaps lastGaps();

    /** Returns whether nothing is left to take in. */
    boolean isExhausted() {
        return unscanned() == 0;
    }

    /** Returns why it can go no further, if it cannot. */
    @Nullable
    TidegateException failure() {
        return null;
    }

    /** Takes an event that has passed the filter. */
    final void add(ByteBuffer page, int at, @Nullable LargeEvent large, Gaps gaps) {
        if (newest == null) {
            append(page, at, large, gaps);
        } else {
            newest.add(Objects.requireNonNull(stream.keys).of(page, at, large), page, at, large);
            newestGaps = gaps;
        }
    }

    /** Returns how many events wait outside the log. */
    final long waiting() {
        return newest == null ? 0 : newest.size();
    }

    /**
     * Moves those into the log, whose cursor is at its end. They go all at once, as a key that kept giving its turn to a
     * newer event of its own would never have one.
     */
    final void appendWaiting() {
        if (newest != null) {
            newest.after(0).forEach(value -> append(value.page(), 0, value.large(), newestGaps));
            newest.clear();
        }
    }

    /** Returns how many of those have been dropped, since {@link #takeDropped} last said. */
    final long dropped() {
        return newest == null ? 0 : newest.replaced() + newest.evicted() - droppedTaken;
    }

    final long takeDropped() {
        long count = dropped();
        droppedTaken += count;
        return count;
    }

    void close() {
        closed = true;
        roomUntil = Long.MAX_VALUE;
        log.trimTo(Long.MAX_VALUE);
        if (newest != null) {
            newest.clear();
        }
    }

    private void append(ByteBuffer page, int at, @Nullable LargeEvent large, Gaps gaps) {
        if (large != null) {
            large.move(null, hold);
        }
        log.setGaps(gaps);
        stream.append(log, page, at, large);
    }
}
