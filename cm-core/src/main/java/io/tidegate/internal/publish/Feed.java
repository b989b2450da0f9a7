package io.tidegate.internal.publish;

import io.tidegate.PeerLostException;
import io.tidegate.TidegateException;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.WireFormat;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What a publication owes one subscriber: the events that could not be sent yet, and the account of those that were.
 * The publication's lock guards it.
 */
final class Feed {
    /** How much a feed sends before it lets others have the link, and the loop. */
    private static final int SPELL_BYTES = 128 * 1024;

    final OutChannel channel;

    /** Set if the publication dialled this subscriber. */
    final @Nullable Invitation invitation;

    private final Outflow outflow;
    private final EventQueue pending;
    private final long limit;
    private long lastTaken;
    private long takenCount;
    private boolean gone;
    private boolean full;

    Feed(Outflow outflow, Session session, int channelId, Messages.Subscribe request, @Nullable Invitation invitation) {
        this.outflow = outflow;
        this.invitation = invitation;
        this.pending = new EventQueue(outflow.shared.pages());
        long ceiling = outflow.settings.find(Keys.QUEUE).orElse(Outflow.DEFAULT_CEILING);
        this.limit = Math.min(request.options().get(Keys.QUEUE), ceiling);
        this.lastTaken = outflow.sequence;
        this.channel = new OutChannel(channelId, session, this, request.id(), limit, outflow);
    }

    String who() {
        return "subscriber " + channel.session.who();
    }

    /**
     * An empty queue admits any one event. One that filled because its link did is let run empty first, as otherwise
     * a fast publisher would never get back to the direct path.
     */
    boolean hasRoom() {
        long queued = pending.bytes() + channel.outstanding();
        full = (queued >= limit && queued > 0) || (full && !pending.isEmpty() && channel.isInLine());
        return !full;
    }

    <T> boolean takeDirect(Packer<T> packer, T event, WireFormat format, long sequence) {
        if (pending.isEmpty() && hasRoom() && channel.sendDirect(packer, event, format, sequence)) {
            taken(sequence);
            return true;
        }
        return false;
    }

    void take(ByteBuffer frame, long sequence) {
        taken(sequence);
        if (!pending.isEmpty() || !channel.send(frame, 0)) {
            pending.add(frame, 0);
        }
    }

    void take(Parcel parcel, long sequence) {
        taken(sequence);
        if (!pending.isEmpty() || !channel.send(parcel)) {
            pending.add(parcel);
        }
    }

    /** Sends what is pending, as far as credit and room allow, and then the stream's end if it has one. */
    void pump() {
        if (gone) {
            return;
        }
        long stopAt = pending.bytes() - SPELL_BYTES;
        long before = pending.bytes();
        boolean flowing = true;
        channel.begin();
        while (flowing && !pending.isEmpty() && pending.bytes() > stopAt) {
            Parcel parcel = pending.peek();
            flowing = parcel != null ? channel.send(parcel) : channel.send(pending.buffer(), pending.position());
            if (flowing) {
                pending.remove();
            }
        }
        if (!channel.isStarved() || pending.bytes() < before) {
            channel.yieldLink(!pending.isEmpty() && (flowing || channel.isStarved()));
        }
        if (pending.isEmpty() && outflow.isFinished()) {
            channel.sendEnd(!outflow.ended);
        }
    }

    boolean hasHandled(long sequence) {
        return channel.handled >= Math.min(sequence, lastTaken);
    }

    void askWhenHandled(long sequence) {
        channel.askWhenHandled(Math.min(sequence, lastTaken));
    }

    long unhandled() {
        return Math.max(0, takenCount - channel.handledCount);
    }

    /** One event failed at the subscriber, or on its way there. */
    void failed(long sequence, Messages.Cause cause, String reason) {
        String message = "event " + sequence + " of stream " + outflow.stream + " failed at " + who() + ": " + reason;
        outflow.failures.add(sequence, cause.exception(message), cause == Messages.Cause.OTHER);
    }

    /** The subscriber has closed the channel: in good order, or with a reason for refusing it. */
    void closed(Messages.Close close) {
        channel.sendEnd(true);
        if (!close.reason().isEmpty()) {
            TidegateException refusal =
                    close.cause().exception(who() + " refused stream " + outflow.stream + ": " + close.reason());
            outflow.refusal = refusal;
            leave(refusal, true);
        } else {
            leave(new PeerLostException(who() + " left stream " + outflow.stream + leftOver()), invitation != null);
        }
    }

    void lost(String reason) {
        leave(
                new PeerLostException("lost " + who() + " of stream " + outflow.stream + leftOver() + ": " + reason),
                true);
    }

    /** Gives up on what has not been delivered. */
    void abort() {
        pending.clear();
        channel.yieldLink(false);
        channel.cancelOffers();
        channel.sendEnd(true);
    }

    private String leftOver() {
        long count = unhandled();
        return count == 0 ? "" : ", with " + count + (count == 1 ? " event" : " events") + " not known to be handled";
    }

    private void leave(TidegateException why, boolean unexpected) {
        gone = true;
        pending.clear();
        channel.yieldLink(false);
        outflow.remove(this);
        if (unexpected && unhandled() > 0) {
            outflow.failures.add(
                    channel.handled + 1,
                    why,
                    !channel.received && (invitation != null || why instanceof PeerLostException));
        } else if (unexpected && !(why instanceof PeerLostException)) {
            outflow.failures.log(why);
        } else if (unexpected && !outflow.isFinished()) {
            outflow.failures.add(outflow.sequence + 1, why, false); // it will miss whatever comes next
        }
        if (invitation != null) {
            invitation.subscriberGone(why, channel.accepted);
        }
    }

    private void taken(long sequence) {
        lastTaken = sequence;
        takenCount++;
    }
}
