package io.tidegate.internal.publish;

import io.tidegate.internal.connection.Outlet;
import io.tidegate.internal.wire.EventFrame;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.WireFormat;
import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;

/**
 * The hot path: an event that is sent to one subscriber alone is encoded straight into its link. That takes an
 * event with no attributes or blocks, no {@code retain}, and a subscriber with no filter, no backlog and nothing kept
 * for it to be sent again; any others must reject the event, or be lossy and behind.
 *
 * <p>Each method returns
 * the event's sequence, or 0 if it has sent nothing. Thread-safe.
 */
final class Shortcut<T> {
    private final Outflow outflow;
    private final PublicationLock lock;
    private final Roster roster;
    private final Packer<T> packer;

    Shortcut(Outflow outflow, Packer<T> packer) {
        this.outflow = outflow;
        this.lock = outflow.lock;
        this.roster = outflow.roster;
        this.packer = packer;
    }

    long send(T event) {
        OutChannel borrower = lock.borrower();
        long sequence = borrower == null ? 0 : sendOnLoan(borrower, event);
        return sequence != 0 ? sequence : sendAndLend(event);
    }

    /** While the loan lasts, nothing has changed since the last event but the credit. */
    private long sendOnLoan(OutChannel channel, T event) {
        Outlet outlet = channel.outlet;
        ByteBuffer out = outlet.tryClaim(channel.lastFrameBytes);
        if (out == null) {
            return 0;
        }
        long sequence = 0;
        try {
            if (lock.borrower() == channel && channel.hasCredit()) {
                WireFormat format = packer.formatOf(event);
                if (format.id == channel.describedFormat && !format.holdsBlocks && othersNeedNoSending(event)) {
                    sequence = write(channel, out, event, format);
                }
            }
            return sequence;
        } finally {
            outlet.release();
        }
    }

    private long sendAndLend(T event) {
        lock.lock();
        try {
            Feed lead = roster.lead;
            if (lead == null || !lead.isDrained() || !othersNeedNoSending(event)) {
                return 0;
            }
            OutChannel channel = lead.channels[0];
            WireFormat format = packer.formatOf(event);
            ByteBuffer out = format.holdsBlocks ? null : channel.claimDirect(format);
            if (out == null) {
                return 0;
            }
            try {
                long sequence = write(channel, out, event, format);
                if (sequence != 0) {
                    lock.lendTo(channel);
                }
                return sequence;
            } finally {
                channel.outlet.release();
            }
        } finally {
            lock.unlock();
        }
    }

    private boolean othersNeedNoSending(T event) {
        for (Feed other : roster.others) {
            if (!other.needsNoSending(event)) {
                return false;
            }
        }
        return true;
    }

    private long write(OutChannel channel, ByteBuffer out, T event, WireFormat format) {
        int at = out.position();
        int end = packer.encode(event, out, at + EventFrame.FIXED, Math.min(out.limit(), at + channel.frameLimit));
        if (end < 0) {
            return 0;
        }
        long sequence = ++outflow.sequence;
        EventFrame.putFixed(out, at, sequence, format.id, 0, 0);
        EventFrame.pad(out, end);
        long header = Frames.header(end - at, FrameType.EVENT, 0, channel.id);
        for (Feed other : roster.others) {
            other.takeUnsent(header, out, at, sequence);
        }
        channel.feed.taken(sequence);
        channel.sent(sequence, 0);
        channel.commit(header);
        return sequence;
    }
}
