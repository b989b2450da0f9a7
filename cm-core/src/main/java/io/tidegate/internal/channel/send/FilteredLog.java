package io.tidegate.internal.channel.send;

import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.filter.Condition;
import io.tidegate.internal.filter.Filter;
import io.tidegate.internal.format.Codecs;
import io.tidegate.internal.format.Decoder;
import io.tidegate.internal.log.EventLog;
import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.log.Gaps;
import io.tidegate.internal.log.LogPosition;
import io.tidegate.internal.memory.PooledBlock;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The events that pass one subscriber's {@code where}, in a log of their own, so that a stalled subscriber with a rare
 * filter pins no others.
 *
 * <p>At first it <i>catches up</i>: the holder of the cursor lock evaluates the filter on the bytes of the stream's log.
 * Once that has reached the end it is <i>live</i>, and the holder of the submit lock appends what it has evaluated on the
 * program's own object. The change needs both locks.
 */
public final class FilteredLog {
    private static final int DECODERS_KEPT = 64;

    /** What a filter makes of an event. */
    public enum Verdict {
        PASSED,
        REJECTED,
        FAILED,
        /** The filter is not live, and comes to the event by itself. */
        UNSEEN
    }

    final EventLog<LargeEvent> log;

    /** The offset below which its subscriber has room. */
    volatile long roomUntil = Long.MAX_VALUE;

    /** The next event of the stream's log to evaluate, until this is live. */
    volatile @Nullable LogPosition<LargeEvent> scan;

    private final PublishedStream stream;
    private final Filter filter;
    private final LargeEvent.Hold hold;
    private final AtomicLong rejected = new AtomicLong();
    private final AtomicLong failed = new AtomicLong();
    private final Map<Integer, Decoder<DynamicEvent>> decoders = new HashMap<>();
    private final Evaluator onBytes;
    private volatile String firstFailure = "";
    private volatile boolean closed;

    FilteredLog(PublishedStream stream, Filter filter, boolean lossless, LogPosition<LargeEvent> start) {
        LargeEvent.Hold kind = lossless ? LargeEvent.Hold.FIRM : LargeEvent.Hold.LOOSE;
        this.stream = stream;
        this.filter = filter;
        this.hold = kind;
        this.scan = start;
        this.log = new EventLog<>(stream.host.pages(), start.told(), event -> event.move(kind, null));
        this.onBytes = new Evaluator(DynamicEvent.class);
    }

    /** The filter, bound to a class of events. One thread at a time uses it. */
    public final class Evaluator {
        private final Class<?> type;
        private final Condition condition;

        public Evaluator(Class<?> type) {
            this.type = type;
            this.condition = filter.bind(type);
        }

        public Verdict judge(Object event, AttrList attributes) {
            if (condition.test(event, attributes)) {
                return Verdict.PASSED;
            } else if (!condition.hasFailed()) {
                return Verdict.REJECTED;
            } else if (firstFailure.isEmpty()) {
                firstFailure = filter.explainFailure(type, event, attributes);
            }
            return Verdict.FAILED;
        }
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
                catchUp();
                LogPosition<LargeEvent> next = scan;
                if (next != null && !next.hasNext()) {
                    scan = null;
                    decoders.clear();
                    stream.measure();
                }
            });
        }
        return isLive();
    }

    /** Takes an event from the submitter. */
    public void take(Verdict verdict, ByteBuffer record, int at, @Nullable LargeEvent large, Gaps gaps) {
        if (verdict != Verdict.UNSEEN) {
            add(verdict, record, at, large, gaps);
        }
        if (large != null && verdict == Verdict.PASSED) {
            // Either this sees the closing, or the closing sees the event.
            VarHandle.fullFence();
            if (closed) {
                stream.change(this::close);
            }
        }
    }

    // The rest needs the cursor lock.

    /** Evaluates the events that were submitted before it was live, as far as its subscriber has room for them. */
    void catchUp() {
        LogPosition<LargeEvent> next = scan;
        while (next != null && !closed && log.appendedOffset() < roomUntil && next.hasNext()) {
            ByteBuffer page = next.page();
            long word = page.getLong(next.at());
            LargeEvent large = next.body();
            add(judge(page, next.at(), large), page, next.at(), large, next.gaps());
            next.advance(1, EventRecord.room(word));
        }
    }

    /** Returns how many events of the stream have yet to be evaluated. */
    long unscanned() {
        LogPosition<LargeEvent> next = scan;
        return next == null ? 0 : stream.log.endIndex() - next.index();
    }

    long rejected() {
        return rejected.get();
    }

    long failed() {
        return failed.get();
    }

    String firstFailure() {
        return firstFailure;
    }

    void close() {
        closed = true;
        scan = null;
        log.trimTo(Long.MAX_VALUE);
    }

    private Verdict judge(ByteBuffer page, int at, @Nullable LargeEvent large) {
        if (decoders.size() >= DECODERS_KEPT) {
            decoders.clear();
        }
        long word = page.getLong(at);
        try {
            Decoder<DynamicEvent> decoder = decoders.computeIfAbsent(
                    EventRecord.format(word), id -> Codecs.decoder(stream.formats.get(id).format, DynamicEvent.class));
            List<PooledBlock> parts = large == null ? List.of() : large.parts;
            DynamicEvent event = EventRecord.decode(decoder, page, at, at + EventRecord.length(word), parts);
            return onBytes.judge(event, EventRecord.attributes(page, at));
        } catch (FormatException e) {
            firstFailure = firstFailure.isEmpty() ? String.valueOf(e.getMessage()) : firstFailure;
            return Verdict.FAILED;
        }
    }

    private void add(Verdict verdict, ByteBuffer record, int at, @Nullable LargeEvent large, Gaps gaps) {
        if (verdict != Verdict.PASSED) {
            AtomicLong count = verdict == Verdict.REJECTED ? rejected : failed;
            count.setRelease(count.getPlain() + 1);
            return;
        }
        if (large != null) {
            large.move(null, hold);
        }
        log.setGaps(gaps);
        stream.append(log, record, at, large);
    }
}
