package io.tidegate.internal.channel.receive;

import io.tidegate.internal.loop.Handles;
import io.tidegate.internal.wire.ConnectionWriter;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What a channel tells its publisher. The consumer counts; any thread may send, under this object's monitor, which makes
 * sure that nothing follows CLOSE.
 *
 * <p>An ACK for each event would double the writes of a ping-pong. So one is sent when a quarter of the credit can be
 * returned, or the publisher has asked, or a receipt finishes the oldest event, or else by the {@link AckTimer}.
 */
final class AckSender {
    private static final VarHandle CREDIT = Handles.find(MethodHandles.lookup(), "credit", long.class);
    private static final VarHandle SEQUENCE = Handles.find(MethodHandles.lookup(), "sequence", long.class);
    private static final VarHandle PASSED = Handles.find(MethodHandles.lookup(), "passed", long.class);

    private final ConnectionWriter writer;
    private final int channel;
    private final long quarterWindow;

    /** The numbers of the last ACK: credit, sequence, taken, finished, withdrawn. */
    private final long[] sent = new long[5];

    /** The events that are passed and not finished, in order, each with the count and the sequence before it. */
    private final Map<HeldEvent, Before> held = new LinkedHashMap<>();

    // Written by the consumer.
    private long credit;
    private long sequence;
    private long passed;

    private volatile long creditDue;
    private volatile long askedFrom = Long.MAX_VALUE;
    private volatile long creditSent;
    private volatile boolean closed;
    private long creditStep;
    private long askedUpTo;
    private long withdrawn;
    private long returnedAndPassed;

    private record Before(long count, long sequence) {}

    /** With {@code prompt}, each event is acknowledged at once, as a group shares out its work by that. */
    AckSender(ConnectionWriter writer, int channel, Messages.Open open, boolean prompt) {
        this.writer = writer;
        this.channel = channel;
        quarterWindow = Math.max(1, open.window() / 4);
        creditStep = prompt ? 0 : quarterWindow;
        creditDue = creditStep;
        sequence = open.sequence();
    }

    // For the consumer.

    void taken(long offset) {
        CREDIT.setOpaque(this, offset);
    }

    void passed(long event) {
        SEQUENCE.setOpaque(this, event);
        PASSED.setRelease(this, passed + 1);
        if (credit >= creditDue || event >= askedFrom) {
            send();
        }
    }

    /** Passes events that were returned. */
    synchronized void passedReturned(long count) {
        returnedAndPassed += count;
        PASSED.setRelease(this, passed + count);
        send();
    }

    /** The event that is about to be passed is not finished. */
    synchronized void hold(HeldEvent event) {
        held.put(event, new Before(passed, sequence));
    }

    synchronized void withdrawn() {
        withdrawn++;
    }

    // For any thread.

    synchronized void setPrompt(boolean prompt) {
        creditStep = prompt ? 0 : quarterWindow;
        creditDue = creditSent + creditStep;
    }

    /** Answers a recall, and says how far the consumer has come. */
    synchronized void returned(long count) {
        if (!closed) {
            writer.sendNumber(FrameType.RETURNED, channel, count);
            send();
        }
    }

    synchronized void finish(HeldEvent event) {
        boolean oldest = !held.isEmpty() && held.keySet().iterator().next() == event;
        held.remove(event);
        if (oldest) {
            send();
        }
    }

    synchronized boolean hasOpenReceipts() {
        return !held.isEmpty();
    }

    /** Returns how many events the consumer has passed. */
    long taken() {
        return (long) PASSED.getAcquire(this);
    }

    /** Returns the sequence of the last of those. */
    long lastTaken() {
        return (long) SEQUENCE.getOpaque(this);
    }

    /** Returns the sequence up to which all are finished. */
    synchronized long lastFinished() {
        return held.isEmpty() ? lastTaken() : held.values().iterator().next().sequence;
    }

    /** Returns how many events are finished, in any order. That includes the withdrawn, but not the returned. */
    synchronized long finished() {
        long count = taken();
        return count
                - returnedAndPassed
                - held.values().stream().filter(before -> before.count < count).count();
    }

    synchronized long withdrawnCount() {
        return withdrawn;
    }

    /** Returns the credit that the publisher may have been given back. */
    long creditSent() {
        return creditSent;
    }

    /** Returns whether the publisher has been told that so many events are taken, or needs no more telling. */
    synchronized boolean covers(long events) {
        return closed || sent[2] == events;
    }

    boolean isClosed() {
        return closed;
    }

    /** The consumer does not fence, so it may miss a question that comes just then. The timer answers that one. */
    synchronized void ask(long event) {
        askedUpTo = Math.max(askedUpTo, event);
        askedFrom = Math.min(askedFrom, event);
        if (lastTaken() >= askedFrom) {
            send();
        }
    }

    /** Sends an ACK if it would be news, and returns whether it was. */
    synchronized boolean send() {
        long count = taken();
        long last = lastTaken();
        long creditNow = (long) CREDIT.getOpaque(this);
        if (last >= askedUpTo) {
            askedFrom = Long.MAX_VALUE;
        }
        Before oldest = held.isEmpty() ? null : held.values().iterator().next();
        long finished = oldest == null ? count : oldest.count;
        if (closed || (count == sent[2] && finished == sent[3] && creditNow == creditSent)) {
            return false;
        }
        sent[0] = creditNow;
        sent[1] = oldest == null ? last : oldest.sequence;
        sent[2] = count;
        sent[3] = finished;
        sent[4] = withdrawn;
        creditSent = creditNow;
        creditDue = creditNow + creditStep;
        writer.sendNumbers(FrameType.ACK, channel, sent);
        return true;
    }

    synchronized void failed(long event, Messages.Cause cause, String reason) {
        if (!closed) {
            writer.send(channel, new Messages.Failed(event, cause, reason));
        }
    }

    synchronized void signal(int type) {
        if (!closed) {
            writer.send(type, 0, channel);
        }
    }

    /** Sends the last word. */
    synchronized void close(boolean keepsPlace) {
        send();
        if (!closed) {
            closed = true;
            writer.send(channel, new Messages.Close(Messages.Cause.OTHER, "", keepsPlace));
        }
    }
}
