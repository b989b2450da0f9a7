package io.tidegate.internal.client;

import io.tidegate.EventInfo;
import io.tidegate.FormatException;
import io.tidegate.HandlerException;
import io.tidegate.Peer;
import io.tidegate.Receipt;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.channel.receive.HeldEvent;
import io.tidegate.internal.channel.receive.ReceiveCursor;
import io.tidegate.internal.channel.receive.SubscribedStream;
import io.tidegate.internal.format.Decoder;
import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.log.LogPosition;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.task.FailureLog;
import io.tidegate.internal.wire.IncomingBody;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a subscription's records and turns them into events, describes the event in hand, and settles it. It belongs to
 * the subscription's consumer, but for {@link #takeBack}.
 */
final class EventReader implements EventInfo {
    /** What {@link #take} returns when it has done something, but has no event. */
    static final Object NO_EVENT = new Object();

    /** The same, where it has asked the loop to look at a channel that may have come to its end. */
    static final Object ENDING = new Object();

    private static final int EVENTS_PER_TURN = 256;
    private static final ByteBuffer NO_RECORD = ByteBuffer.allocate(0);

    private final SubscribedStream subscription;
    private final LongFunction<PooledBlock> inlineMemory;
    private final AtomicReference<@Nullable Loan> loan = new AtomicReference<>();
    private volatile @Nullable Loan handedOver;
    private @Nullable ReceiveCursor turn;
    private int leftInTurn;

    /** Whether a record has been taken in this turn. */
    private boolean progressed;

    /** Whether the cursor is still in the run of the last event. Asking it for more may move it to another. */
    private boolean inRun;

    // The event in hand, or the last.
    private @Nullable ReceiveCursor from;
    private boolean inHand;
    private int recordAt;
    private int valueEnd;
    private long sequence;
    private long missed;
    private boolean redelivered;
    private boolean restarted;
    private AttrList attributes = AttrList.empty();

    /** Whether it has more to settle than its passing: blocks, a receipt, or an earlier attempt. */
    private boolean encumbered;

    private ByteBuffer page = NO_RECORD;
    private @Nullable HeldEvent retried;
    private HeldEvent.@Nullable Attempt receipt;

    /**
     * The decoder of the last event, if that was plain and told of no gap, restart or redelivery. A next one of the same
     * channel and of the same shape then differs only in its sequence.
     */
    private @Nullable Decoder<?> routine;

    private long routineShape;

    /**
     * The blocks of the event in hand.
     *
     * @param lent the leases that the program has
     * @param kept further ones, for another attempt
     * @param body set if they were pulled
     */
    private record Loan(
            List<PooledBlock> lent,
            List<PooledBlock> kept,
            @Nullable IncomingBody body) {}

    /** {@code inlineMemory} leases blocks for bytes that came inline. */
    EventReader(SubscribedStream subscription, LongFunction<PooledBlock> inlineMemory) {
        this.subscription = subscription;
        this.inlineMemory = inlineMemory;
    }

    /** Returns the next event, which {@link #settle} must follow; or a marker; or null once no channel has any. */
    @Nullable
    Object take() {
        Decoder<?> decoder = routine;
        ReceiveCursor cursor = turn;
        if (decoder == null || cursor == null || !inRun || --leftInTurn < 0 || !cursor.continuesRun()) {
            return takeAny();
        }
        int at = cursor.next.at();
        long word = page.getLong(at);
        return EventRecord.shape(word) == routineShape ? readRoutine(cursor, decoder, at, word) : takeAny();
    }

    /** Counts the event in hand as handled, unless it was deferred, and closes its blocks. */
    void settle() {
        if (!inHand) {
            return;
        }
        inHand = false;
        if (!encumbered || settleEncumbered()) {
            Objects.requireNonNull(from).pass(sequence);
        }
    }

    /** Settles the event in hand, and tells its publisher at once. */
    void acknowledge() {
        settle();
        if (from != null) {
            from.acknowledge();
            from.reportProgress();
        }
    }

    /** Has the event in hand tried again or reported, as its handler threw. {@link #settle} follows. */
    void handlerThrew(Throwable thrown) {
        if (!attempt().tryFail(thrown)) {
            subscription.outcomes.failed(new HandlerException(
                    "the handler of stream " + stream() + " threw " + Text.printable(FailureLog.describe(thrown))
                            + " after it had finished the receipt of event " + sequence,
                    thrown));
        }
    }

    /** Lets a close take back the blocks of the event that was just taken, and returns whether it has any. */
    boolean handOver() {
        Loan open = loan.get();
        if (open != null) {
            handedOver = open;
        }
        return open != null;
    }

    /** Frees the blocks that were handed over, but never those of an event that is being read. From any thread. */
    void takeBack() {
        Loan open = handedOver;
        close(loan.compareAndSet(open, null) ? open : null);
    }

    /** Frees the blocks of the event in hand, and settles nothing. */
    void closeBlocks() {
        handedOver = null; // its body would keep a connection's memory, long after that has ended
        close(loan.getAndSet(null));
    }

    private static void close(@Nullable Loan open) {
        if (open != null) {
            open.lent.forEach(PooledBlock::close);
            open.kept.forEach(PooledBlock::close);
            release(open.body);
        }
    }

    private @Nullable Object takeAny() {
        inRun = false;
        ReceiveCursor cursor = turn;
        Object taken = cursor == null || leftInTurn <= 0 ? null : takeFrom(cursor);
        if (taken != null) {
            return taken;
        }
        if (progressed && cursor != null && cursor.isWatched() && !cursor.hasNext()) {
            progressed = false;
            cursor.reportProgress();
            return ENDING;
        }
        // After a null another thread may be the consumer, so nothing is written then.
        turn = null;
        leftInTurn = EVENTS_PER_TURN;
        ReceiveCursor next = subscription.ready.nextTurn();
        if (cursor != null && cursor != next) {
            // The loop marks a channel and then looks at the consumer. The turn's lock is a fence, so one sees the
            // other.
            cursor.reportProgress();
        }
        if (next == null) {
            return null;
        }
        turn = next;
        progressed = true;
        taken = takeFrom(next);
        return taken != null ? taken : NO_EVENT;
    }

    @SuppressWarnings("ReferenceEquality") // storing the same page again would cost a collector barrier
    private @Nullable Object takeFrom(ReceiveCursor cursor) {
        HeldEvent retry = cursor.takeRetry();
        if (retry != null) {
            return readAgain(cursor, retry);
        }
        if (!cursor.hasNext()) {
            return null;
        } else if (!cursor.claimNext()) {
            return NO_EVENT;
        }
        cursor.beginRun();
        inRun = true;
        Decoder<?> decoder = routine;
        LogPosition<IncomingBody> next = cursor.next;
        long word = next.page().getLong(next.at());
        if (decoder == null
                || cursor != from
                || EventRecord.shape(word) != routineShape
                || next.body() != null
                || cursor.hasNews()) {
            return read(cursor);
        }
        if (page != next.page()) {
            page = next.page();
        }
        progressed = true;
        leftInTurn--;
        return readRoutine(cursor, decoder, next.at(), word);
    }

    private Object readRoutine(ReceiveCursor cursor, Decoder<?> decoder, int at, long word) {
        sequence = EventRecord.sequence(page, at);
        recordAt = at;
        valueEnd = at + EventRecord.length(word);
        cursor.take(EventRecord.room(word));
        try {
            Object event = decoder.decode(page, at + EventRecord.HEADER, valueEnd, List.of());
            inHand = true;
            return event;
        } catch (RuntimeException | Error e) {
            return unreadable(cursor, e);
        }
    }

    private Object read(ReceiveCursor cursor) {
        LogPosition<IncomingBody> next = cursor.next;
        IncomingBody body = next.body();
        long word = next.page().getLong(next.at());
        begin(cursor, next.page(), next.at(), next.at() + EventRecord.length(word));
        redelivered = (EventRecord.flags(word) & EventRecord.REDELIVERED) != 0;
        cursor.take(EventRecord.room(word));

        Decoder<?> decoder;
        Object event;
        try {
            List<PooledBlock> parts = body != null ? cursor.blocksOf(body, sequence) : copyParts();
            if (parts == null) {
                return NO_EVENT;
            }
            parts = lend(cursor, parts, body);
            if (cursor.isRepeat(sequence) && !redelivered) {
                inHand = true;
                settle();
                return NO_EVENT;
            }
            attributes = EventRecord.attributes(page, recordAt);
            decoder = cursor.decoder(EventRecord.format(word));
            event = EventRecord.decode(decoder, page, recordAt, valueEnd, parts);
        } catch (RuntimeException | Error e) {
            return unreadable(cursor, e);
        }
        boolean news = cursor.hasNews();
        restarted = news && cursor.isRestarted();
        missed = news ? cursor.takeMissed() : 0;
        if (!news && body == null && EventRecord.flags(word) == 0) {
            routine = decoder;
            routineShape = EventRecord.shape(word);
        }
        inHand = true;
        return event;
    }

    private Object readAgain(ReceiveCursor cursor, HeldEvent event) {
        begin(cursor, event.record, 0, event.record.limit());
        retried = event;
        encumbered = true;
        redelivered = true;
        missed = event.missed;
        restarted = event.restarted;
        inHand = true;
        List<PooledBlock> lent = retain(event.parts);
        loan.set(new Loan(lent, event.parts, null));
        try {
            attributes = EventRecord.attributes(page, 0);
            return EventRecord.decode(cursor.decoder(EventRecord.format(page.getLong(0))), page, 0, valueEnd, lent);
        } catch (RuntimeException | Error e) {
            handlerThrew(e);
            settle();
            return NO_EVENT;
        }
    }

    private void begin(ReceiveCursor cursor, ByteBuffer bytes, int at, int end) {
        routine = null;
        progressed = true;
        from = cursor;
        page = bytes;
        recordAt = at;
        valueEnd = end;
        sequence = EventRecord.sequence(bytes, at);
        leftInTurn--;
    }

    /** Copies the parts that follow an inline event's value. */
    private List<PooledBlock> copyParts() {
        if ((EventRecord.flags(page.getLong(recordAt)) & EventRecord.EXTENDED) == 0) {
            return List.of();
        }
        long[] lengths = EventRecord.partLengths(page, recordAt);
        long bytes = LongStream.of(lengths).sum();
        if (bytes > valueEnd - recordAt - EventRecord.valueOffset(page, recordAt)) {
            throw new ProtocolException("an inline event is shorter than its parts");
        }
        valueEnd -= (int) bytes;
        List<PooledBlock> parts = new ArrayList<>(lengths.length);
        loan.set(lengths.length == 0 ? null : new Loan(parts, List.of(), null));
        int at = valueEnd;
        for (long length : lengths) {
            PooledBlock part = inlineMemory.apply(length);
            parts.add(part);
            part.copyFrom(page, at);
            at += (int) length;
        }
        return parts;
    }

    /** Returns the leases for the program, which may close them without spoiling another attempt. */
    private List<PooledBlock> lend(ReceiveCursor cursor, List<PooledBlock> parts, @Nullable IncomingBody body) {
        if (parts.isEmpty()) {
            return parts;
        }
        parts.forEach(PooledBlock::seal);
        encumbered = true;
        loan.set(new Loan(parts, cursor.keepsFailedEvents() ? retain(parts) : List.of(), body));
        return parts;
    }

    /** Returns whether the event has yet to be passed, which it has not if it was deferred, or this was another attempt. */
    private boolean settleEncumbered() {
        HeldEvent again = retried;
        boolean unpassed = again == null && receipt == null;
        closeBlocks();
        if (again != null && receipt == null) {
            again.finish();
        }
        encumbered = false;
        retried = null;
        if (receipt != null) {
            receipt = null;
            cursor().setDeferring(false);
        }
        return unpassed;
    }

    private Object unreadable(ReceiveCursor cursor, Throwable fault) {
        routine = null;
        if (fault instanceof RuntimeException violation && !(fault instanceof TidegateException)) {
            cursor.malformed(violation);
        } else {
            Messages.Cause cause = fault instanceof FormatException ? Messages.Cause.FORMAT : Messages.Cause.OTHER;
            // It may quote the publisher's field names and values.
            String reason = Text.printable(
                    fault instanceof TidegateException ? String.valueOf(fault.getMessage()) : fault.toString());
            cursor.skip(sequence, cause, reason, cause == Messages.Cause.FORMAT ? hold(cursor) : null);
        }
        closeBlocks();
        encumbered = false;
        return NO_EVENT;
    }

    /** Returns the receipt of the event in hand, which takes over its blocks. */
    private HeldEvent.Attempt attempt() {
        HeldEvent.Attempt attempt = receipt;
        if (attempt == null) {
            Loan open = loan.getAndSet(null);
            HeldEvent event = retried != null ? retried : hold(cursor(), open);
            attempt = event.attempt(open == null ? List.of() : open.lent);
            receipt = attempt;
            encumbered = true;
            cursor().setDeferring(true);
            if (retried == null) {
                cursor().pass(sequence);
            }
        }
        return attempt;
    }

    /** Keeps an event that could not be read, for its dead letter. */
    private HeldEvent hold(ReceiveCursor cursor) {
        Loan open = loan.getAndSet(null);
        if (open != null) {
            open.lent.forEach(PooledBlock::close);
        }
        return hold(cursor, open);
    }

    private HeldEvent hold(ReceiveCursor cursor, @Nullable Loan open) {
        ByteBuffer copy = NO_RECORD;
        if (cursor.keepsFailedEvents()) {
            int length = valueEnd - recordAt;
            copy = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN).put(0, page, recordAt, length);
        }
        release(open == null ? null : open.body);
        return new HeldEvent(cursor, sequence, missed, restarted, copy, open == null ? List.of() : open.kept);
    }

    private static void release(@Nullable IncomingBody body) {
        if (body != null) {
            body.release();
        }
    }

    private static List<PooledBlock> retain(List<PooledBlock> blocks) {
        return blocks.stream().map(PooledBlock::retain).toList();
    }

    private ReceiveCursor cursor() {
        if (from == null) {
            throw new IllegalStateException("no event has been taken yet");
        }
        return from;
    }

    @Override
    public Receipt defer() {
        if (!inHand) {
            throw new IllegalStateException("no event is in hand: it has been acknowledged, or none has been taken");
        }
        return attempt();
    }

    @Override
    public String stream() {
        return cursor().stream();
    }

    @Override
    public Peer publisher() {
        return cursor().publisher();
    }

    @Override
    public long sequence() {
        return sequence;
    }

    @Override
    public long origin() {
        return cursor().origin();
    }

    @Override
    public AttrList attributes() {
        return attributes;
    }

    @Override
    public long missed() {
        return missed;
    }

    @Override
    public boolean redelivered() {
        return redelivered;
    }

    @Override
    public boolean restarted() {
        return restarted;
    }

    @Override
    public boolean replayed() {
        return cursor().isReplayed(sequence);
    }

    @Override
    public boolean lossy() {
        return subscription.asksForDrops();
    }

    @Override
    public boolean atLeastOnce() {
        return cursor().isAtLeastOnce();
    }

    @Override
    public boolean endOfBatch() {
        return (atLeastOnce() && receipt == null) || !cursor().hasInlineNext();
    }
}
