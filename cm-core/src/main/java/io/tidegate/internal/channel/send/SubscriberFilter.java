package io.tidegate.internal.channel.send;

import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.filter.Condition;
import io.tidegate.internal.filter.Filter;
import io.tidegate.internal.format.Codecs;
import io.tidegate.internal.format.Decoder;
import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.WireFormat;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One subscriber's {@code where}, and its account. One thread at a time judges and counts, and any may read the counts. */
public final class SubscriberFilter {
    private static final int DECODERS_KEPT = 64;

    /** What a filter makes of an event. */
    public enum Verdict {
        PASSED,
        REJECTED,
        FAILED,
        /** The filter is not live, and comes to the event by itself. */
        UNSEEN
    }

    private final WireFormat.Own formats;
    private final Filter filter;
    private final AtomicLong passed = new AtomicLong();
    private final AtomicLong rejected = new AtomicLong();
    private final AtomicLong failed = new AtomicLong();
    private final Map<Integer, Decoder<DynamicEvent>> decoders = new HashMap<>();
    private final Evaluator onBytes;
    private volatile String firstFailure = "";
    /** How much of the account its subscribers have been told. The cursor lock guards these. */
    private long toldEvaluated;

    private long toldFailed;

    SubscriberFilter(Filter filter, WireFormat.Own formats) {
        this.filter = filter;
        this.formats = formats;
        onBytes = new Evaluator(DynamicEvent.class);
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

    /** Judges an encoded event, counts it, and returns whether it has passed. */
    boolean passes(ByteBuffer page, int at, @Nullable LargeEvent large) {
        return count(judge(page, at, large));
    }

    /** Counts a verdict, and returns whether its event has passed. */
    boolean count(Verdict verdict) {
        AtomicLong count = verdict == Verdict.PASSED ? passed : verdict == Verdict.REJECTED ? rejected : failed;
        count.setRelease(count.getPlain() + 1);
        return verdict == Verdict.PASSED;
    }

    long rejected() {
        return rejected.get();
    }

    long failed() {
        return failed.get();
    }

    /** Returns whether the failures have doubled since they were told. They need no credit, so they are told ever more rarely. */
    boolean hasNewFailures() {
        return Long.highestOneBit(failed.get()) > toldFailed;
    }

    /** Tells the subscribers what they do not know yet of the account. */
    void tell(List<OutChannel> channels) {
        long failures = failed.get();
        long evaluated = rejected.get() + passed.get();
        if (!channels.isEmpty() && (failures > toldFailed || evaluated > toldEvaluated)) {
            var news = new Messages.Evaluated(evaluated - toldEvaluated, failures - toldFailed, firstFailure);
            channels.forEach(channel -> channel.send(news));
            toldEvaluated = evaluated;
            toldFailed = failures;
        }
    }

    private Verdict judge(ByteBuffer page, int at, @Nullable LargeEvent large) {
        if (decoders.size() >= DECODERS_KEPT) {
            decoders.clear();
        }
        long word = page.getLong(at);
        try {
            Decoder<DynamicEvent> decoder = decoders.computeIfAbsent(
                    EventRecord.format(word), id -> Codecs.decoder(formats.get(id).format, DynamicEvent.class));
            List<PooledBlock> parts = large == null ? List.of() : large.parts;
            DynamicEvent event = EventRecord.decode(decoder, page, at, at + EventRecord.length(word), parts);
            return onBytes.judge(event, EventRecord.attributes(page, at));
        } catch (FormatException e) {
            firstFailure = firstFailure.isEmpty() ? String.valueOf(e.getMessage()) : firstFailure;
            return Verdict.FAILED;
        }
    }
}
