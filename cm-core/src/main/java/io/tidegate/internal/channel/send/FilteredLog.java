package io.tidegate.internal.channel.send;

import io.tidegate.internal.filter.Filter;
import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.log.Gaps;
import io.tidegate.internal.log.LogPosition;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One subscriber's choice of a stream that is in memory, so that a stalled subscriber with a rare filter pins no other
 * events.
 *
 * <p>At first it <i>catches up</i>: the holder of the cursor lock takes in the last values of the keys, and then the bytes of
 * the stream's log. One with a filter is <i>live</i> once that has reached the end, and the holder of the submit lock then
 * appends what it has evaluated on the program's own object. The change needs both locks.
 */
public final class FilteredLog extends OwnLog {
    /** The retained events that it has yet to take in. It has a hold on their bodies. */
    private final ArrayDeque<LastValues.Value> retained;
    /** The next event of the stream's log to take in, until this is live. */
    private volatile @Nullable LogPosition<LargeEvent> scan;

    FilteredLog(
            PublishedStream stream,
            DeliveryTerms terms,
            @Nullable Filter where,
            List<LastValues.Value> before,
            LogPosition<LargeEvent> start) {
        super(stream, terms, where, start.told());
        scan = start;
        retained = new ArrayDeque<>(before);
        moveHolds(null, hold);
    }

    /** Returns its filter, for a submitter to bind. */
    public SubscriberFilter filter() {
        return Objects.requireNonNull(filter);
    }

    /** From any thread. */
    public boolean isLive() {
        return scan == null && !closed;
    }

    /** From any thread. */
    public boolean hasRoom() {
        return scan != null || log.endOffset() < roomUntil;
    }

    /** Returns whether the submitter must {@link #take} its event, and first goes live if it can. Needs the submit lock. */
    public boolean goLive() {
        if (scan != null && !closed) {
            stream.change(() -> {
                fill(true);
                if (scan != null && isExhausted()) {
                    scan = null;
                    stream.measure();
                }
            });
        }
        return isLive();
    }

    /** Takes an event from the submitter. */
    public void take(
            SubscriberFilter.Verdict verdict, ByteBuffer record, int at, @Nullable LargeEvent large, Gaps gaps) {
        if (verdict == SubscriberFilter.Verdict.UNSEEN || !filter().count(verdict)) {
            return;
        }
        add(record, at, large, gaps);
        if (large != null) {
            // Either this sees the closing, or the closing sees the event.
            VarHandle.fullFence();
            if (closed) {
                stream.change(this::close);
            }
        }
    }

    // The rest needs the cursor lock.

    /** Returns whether submitters evaluate its filter. */
    boolean mayGoLive() {
        return filter != null && newest == null;
    }

    @Override
    void fill(boolean served) {
        LogPosition<LargeEvent> next = scan;
        while (next != null && !closed && log.appendedOffset() < roomUntil) {
            LastValues.Value value = retained.poll();
            if (value != null) {
                offer(value.page(), 0, value.large(), log.gaps());
                moveHold(value, hold, null);
            } else if (next.hasNext()) {
                offer(next.page(), next.at(), next.body(), next.gaps());
                next.advance(1, EventRecord.room(next.page().getLong(next.at())));
            } else {
                return;
            }
        }
    }

    @Override
    long scanned() {
        LogPosition<LargeEvent> next = scan;
        return !retained.isEmpty() ? retained.element().sequence() - 1 : next == null ? Long.MAX_VALUE : next.index();
    }

    @Override
    long unscanned() {
        LogPosition<LargeEvent> next = scan;
        return next == null ? 0 : retained.size() + stream.log.endIndex() - next.index();
    }

    @Override
    @Nullable
    LogPosition<LargeEvent> scan() {
        return scan;
    }

    @Override
    Gaps lastGaps() {
        return stream.lastGaps;
    }

    @Override
    void close() {
        super.close();
        scan = null;
        moveHolds(hold, null);
        retained.clear();
    }

    private void offer(ByteBuffer page, int at, @Nullable LargeEvent large, Gaps gaps) {
        if (filter == null || filter.passes(page, at, large)) {
            add(page, at, large, gaps);
        }
    }

    private void moveHolds(LargeEvent.@Nullable Hold from, LargeEvent.@Nullable Hold to) {
        retained.forEach(value -> moveHold(value, from, to));
    }

    private static void moveHold(LastValues.Value value, LargeEvent.@Nullable Hold from, LargeEvent.@Nullable Hold to) {
        if (value.large() != null) {
            value.large().move(from, to);
        }
    }
}
