package io.tidegate.internal.subscribe;

import io.tidegate.internal.connection.Outlet;
import io.tidegate.internal.loop.Handles;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * What a channel tells its publisher. The consumer counts; it and the loop may both send, under this object's monitor,
 * which makes sure that nothing follows CLOSE.
 *
 * <p>An ACK for each event would double the writes of a ping-pong. So one is sent when a quarter of the credit can be
 * returned, or the publisher has asked, or else by the {@link AckTimer}.
 */
final class Receipts {
    private static final VarHandle CREDIT = Handles.find(MethodHandles.lookup(), "credit", long.class);
    private static final VarHandle HANDLED = Handles.find(MethodHandles.lookup(), "handled", long.class);
    private static final VarHandle COUNT = Handles.find(MethodHandles.lookup(), "count", long.class);

    private final Outlet outlet;
    private final int channel;
    private final long creditStep;

    // Written by the consumer.
    private long credit;

    @SuppressWarnings("unused") // through HANDLED
    private long handled;

    private long count;

    private volatile long creditDue;
    private volatile long askedFrom = Long.MAX_VALUE;
    private volatile long creditSent;
    private volatile boolean closed;
    private long askedUpTo;
    private long countSent;

    /** With {@code prompt}, each event is acknowledged at once, as a group shares out its work by that. */
    Receipts(Outlet outlet, int channel, Messages.Open open, boolean prompt) {
        this.outlet = outlet;
        this.channel = channel;
        this.creditStep = prompt ? 1 : Math.max(1, open.window() / 4);
        this.creditDue = creditStep;
        this.handled = open.sequence();
    }

    void dequeued(int cost) {
        CREDIT.setOpaque(this, credit + cost);
    }

    void handled(long sequence) {
        HANDLED.setOpaque(this, sequence);
        COUNT.setRelease(this, count + 1);
        if (credit >= creditDue || sequence >= askedFrom) {
            acknowledge();
        }
    }

    /** Returns how many events have been handled. From any thread. */
    long count() {
        return (long) COUNT.getAcquire(this);
    }

    /** Returns the credit that the publisher may have been given back. */
    long creditSent() {
        return creditSent;
    }

    /** Returns whether the publisher has been told of so many events, or needs no more telling. */
    synchronized boolean covers(long events) {
        return closed || countSent == events;
    }

    boolean isClosed() {
        return closed;
    }

    /** The consumer does not fence, so it may miss a question that comes just then. The timer answers that one. */
    synchronized void ask(long sequence) {
        askedUpTo = Math.max(askedUpTo, sequence);
        askedFrom = Math.min(askedFrom, sequence);
        if ((long) HANDLED.getOpaque(this) >= askedFrom) {
            acknowledge();
        }
    }

    /** Sends an ACK if it would be news, and returns whether it was. */
    synchronized boolean acknowledge() {
        long countNow = (long) COUNT.getAcquire(this);
        long handledNow = (long) HANDLED.getOpaque(this);
        long creditNow = (long) CREDIT.getOpaque(this);
        if (handledNow >= askedUpTo) {
            askedFrom = Long.MAX_VALUE;
        }
        if (closed || (countNow == countSent && creditNow == creditSent)) {
            return false;
        }
        countSent = countNow;
        creditSent = creditNow;
        creditDue = creditNow + creditStep;
        outlet.sendNumbers(FrameType.ACK, channel, creditNow, handledNow, countNow);
        return true;
    }

    synchronized void failed(long sequence, Messages.Cause cause, String reason) {
        if (!closed) {
            outlet.send(channel, new Messages.Failed(sequence, cause, reason));
        }
    }

    synchronized void signal(int type) {
        if (!closed) {
            outlet.send(type, 0, channel);
        }
    }

    /** Sends the last word: with a reason, a refusal. */
    synchronized void close(Messages.Cause cause, String reason) {
        acknowledge();
        if (!closed) {
            closed = true;
            outlet.send(channel, new Messages.Close(cause, reason));
        }
    }
}
