package io.tidegate.internal.channel.receive;

import io.tidegate.HandlerException;
import io.tidegate.Receipt;
import io.tidegate.TidegateException;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.format.Codecs;
import io.tidegate.internal.format.Decoder;
import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.task.FailureLog;
import io.tidegate.internal.wire.Messages;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * An event that the consumer has passed without its being handled: it was deferred, or its handler threw. It is tried
 * again while it may be, and is then reported and sent to the dead-letter stream. One thread at a time has it: whoever
 * holds its current {@link Receipt}, or the consumer that takes it for another attempt.
 */
public final class HeldEvent {
    private static final long FIRST_BACK_OFF_NANOS = 100_000_000;
    private static final long LONGEST_BACK_OFF_NANOS = 30_000_000_000L;

    public final ReceiveCursor cursor;
    public final long sequence;

    /** What its first attempt was told of the gap before it. */
    public final long missed;

    public final boolean restarted;

    /** A copy of its record, which ends with its value; empty if it will not be needed again. */
    public final ByteBuffer record;

    /** Its own leases on its parts. Each attempt gets others, which the program may close. */
    public final List<PooledBlock> parts;

    private int failures;

    /** For the consumer, before it passes the event. */
    public HeldEvent(
            ReceiveCursor cursor,
            long sequence,
            long missed,
            boolean restarted,
            ByteBuffer record,
            List<PooledBlock> parts) {
        this.cursor = cursor;
        this.sequence = sequence;
        this.missed = missed;
        this.restarted = restarted;
        this.record = record;
        this.parts = parts;
        cursor.channel.acks.hold(this);
    }

    /** Returns the receipt of one attempt, which takes over the leases that the program was given. */
    public Attempt attempt(List<PooledBlock> lent) {
        return new Attempt(lent);
    }

    /** Reads it as any type. Its blocks are valid until it is finished. */
    public <T> T decode(Class<T> type) {
        Decoder<T> decoder = Codecs.decoder(cursor.format(EventRecord.format(record.getLong(0))), type);
        return EventRecord.decode(decoder, record, 0, record.limit(), parts);
    }

    /** It is handled, or has been reported. */
    public void finish() {
        abandon();
        cursor.channel.acks.finish(this);
        cursor.reportProgress();
    }

    /** Reports it at both ends, and finishes it once any dead letter is sent. Later events wait for that. */
    public void giveUp(Messages.Cause cause, String reason, TidegateException failure) {
        cursor.failed(sequence, cause, reason, failure);
        if (cursor.channel.subscription.hasDeadLetters()) {
            cursor.pause();
            cursor.channel.subscription.consumer.deadLetter(this, reason);
        } else {
            finish();
        }
    }

    /** Its dead letter has been submitted; or has not, for a reason that the subscription's waits then throw. */
    public void letterSent(@Nullable TidegateException failure) {
        if (failure != null) {
            cursor.channel.subscription.outcomes.failed(failure);
        }
        cursor.resume();
        finish();
    }

    /** Frees its blocks. */
    public void abandon() {
        parts.forEach(PooledBlock::close);
    }

    private void fail(Throwable thrown) {
        InChannel channel = cursor.channel;
        if (cursor.isAtLeastOnce() && channel.retired) {
            abandon(); // it was never acknowledged, so its publisher sends it again or reports it
        } else if (channel.sendsAgainWhatIsCutOff()) {
            abandon(); // no attempt here could pull it
            cursor.stop();
        } else if (cursor.isAtLeastOnce() && failures < channel.subscription.retries) {
            long backOff = FIRST_BACK_OFF_NANOS << Math.min(failures++, 20);
            cursor.retryAfter(this, Math.min(backOff, LONGEST_BACK_OFF_NANOS));
        } else {
            String reason = "its handler threw " + FailureLog.describe(thrown)
                    + (failures == 0 ? "" : ", at the last of " + (failures + 1) + " attempts");
            String message = cursor.describe(sequence, Text.printable(reason));
            giveUp(Messages.Cause.HANDLER, reason, new HandlerException(message, thrown));
        }
    }

    /** One attempt to handle the event. Thread-safe. */
    public final class Attempt implements Receipt {
        private final AtomicBoolean over = new AtomicBoolean();
        private final List<PooledBlock> lent;

        private Attempt(List<PooledBlock> lent) {
            this.lent = lent;
        }

        @Override
        public void done() {
            if (end()) {
                finish();
            }
        }

        @Override
        public void fail(Throwable cause) {
            tryFail(Objects.requireNonNull(cause, "cause"));
        }

        /** Returns false if the attempt was over already. */
        public boolean tryFail(Throwable cause) {
            boolean first = end();
            if (first) {
                HeldEvent.this.fail(cause);
            }
            return first;
        }

        private boolean end() {
            boolean first = !over.getAndSet(true);
            if (first) {
                lent.forEach(PooledBlock::close);
            }
            return first;
        }
    }
}
