package io.tidegate.internal.publish;

import io.tidegate.internal.connection.Outlet;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.connection.Turn;
import io.tidegate.internal.loop.Job;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.wire.EventFrame;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.ProtocolException;
import io.tidegate.internal.wire.WireFormat;
import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of a channel: its credit, its open offers, and how far its subscriber has come. The publication's
 * lock guards it. Offers are made and finished only by the loop.
 */
final class OutChannel {
    private static final long LINGER_NANOS = 50_000;
    private static final int PAUSES_PER_LOOK = 64;

    /** How many events, and how many large ones, a group's member may have in hand. */
    private static final int MEMBER_EVENTS = 16;

    private static final int MEMBER_PARCELS = 2;

    final int id;
    final Session session;
    final Feed feed;
    final Terms terms;
    final @Nullable Invitation invitation;

    private final long request;
    private final Outflow outflow;
    final Outlet outlet;
    private final Job pump;
    private final Turn turn;
    private final long window;
    final int frameLimit;
    private final Set<Offered> offers = new LinkedHashSet<>();

    /** Copies of the events in hand, where they may have to be sent again. */
    private final @Nullable EventQueue unhandled;

    /** Bytes of credit used, and given back, since the channel opened. */
    private long spent;

    private long returned;
    private long sentCount;
    private long handledCount;

    /** The count of events sent, as of the last that was sent for a second time. */
    private long resentCount;

    int describedFormat;
    int lastFrameBytes = EventFrame.FIXED;
    private boolean inLine;
    private boolean starved;
    private boolean askedAboutLast;

    boolean accepted;
    boolean endSent;
    boolean received;

    /** Whether its feed has let go of it, so that only its CLOSE still matters. */
    boolean detached;

    /** Dropped events that it has announced since the last that it sent. */
    long gapAfterLast;

    long lastSent;
    long handled;

    OutChannel(int id, Session session, Feed feed, long request, Terms terms, @Nullable Invitation invitation) {
        this.id = id;
        this.session = session;
        this.feed = feed;
        this.request = request;
        this.terms = terms;
        this.invitation = invitation;
        this.window = terms.window();
        this.outflow = feed.outflow;
        this.outlet = session.outlet();
        this.frameLimit = EventFrame.FIXED + session.piggybackLimit();
        this.unhandled = terms.atLeastOnce() ? new EventQueue(outflow.shared.pages()) : null;
        this.pump = new Job(() -> outflow.change(feed::pump));
        this.turn = new Turn(pump);
    }

    String who() {
        return "subscriber " + session.who();
    }

    /** Opens the channel, for events after this sequence. */
    void open(long after) {
        lastSent = after;
        handled = after;
        WireFormat format = outflow.packer.fixedFormat();
        if (format != null) {
            describe(format);
        }
        long publisher = invitation != null ? invitation.identity : outflow.identity;
        int formatId = format == null ? 0 : format.id;
        outlet.send(
                id, new Messages.Open(request, outflow.stream, formatId, window, after, publisher, unhandled != null));
    }

    /** Returns how many events were sent and are not known to be handled. */
    long inHand() {
        return sentCount - handledCount;
    }

    /** A member takes little at a time, so that work goes to whoever is free, also to one that joins later. */
    boolean hasRoomAsMember() {
        return accepted
                && !starved
                && hasCredit()
                && inHand() < MEMBER_EVENTS
                && Objects.requireNonNull(unhandled).parcels() < MEMBER_PARCELS;
    }

    boolean hasHandled(long sequence) {
        if (unhandled == null) {
            return inHand() == 0 || handled >= sequence;
        }
        // An event that was sent again may lie behind later ones.
        return resentCount <= handledCount && !unhandled.holdsUpTo(sequence);
    }

    /** Returns the credit that is out: for events on their way, or in the subscriber's queue. */
    long outstanding() {
        return spent - returned;
    }

    /** Returns the size of the events that are on offer, and not yet pulled. */
    long offeredBytes() {
        return offers.stream().mapToLong(offer -> offer.parcel.body.length()).sum();
    }

    /** Returns whether events of this channel are waiting for the subscriber's window. */
    boolean isWaitingForWindow() {
        return !offers.isEmpty() && session.isPeerShut();
    }

    /** Claims room for the {@link Shortcut}, without getting in line for it. */
    @Nullable
    ByteBuffer claimDirect(WireFormat format) {
        if (!hasCredit()) {
            return null;
        }
        describe(format);
        ByteBuffer out = outlet.tryClaim(lastFrameBytes);
        return out != null || !terms.isLossless() ? out : claimSoon();
    }

    /** Sends an encoded event if there is credit and room. If not, the feed is pumped again once there is. */
    boolean send(ByteBuffer frame, int at, int flags) {
        int length = Frames.length(frame.getLong(at));
        int format = EventFrame.format(frame, at);
        if (length > frameLimit && length > EventFrame.FIXED + EventFrame.attributeBytes(frame, at)) {
            return mayOffer() && offerOnce(frame, at, format, flags);
        }
        if (format != describedFormat) {
            describe(outflow.shared.formats().get(format));
        }
        int room = Frames.padded(length);
        ByteBuffer out = hasCredit() ? claim(room) : null;
        if (out == null) {
            return false;
        }
        try {
            EventFrame.copyPayload(frame, at, out, out.position(), room);
            commit(Frames.header(length, FrameType.EVENT, flags, id));
        } finally {
            outlet.release();
        }
        sent(EventFrame.sequence(frame, at), flags);
        if (unhandled != null) {
            unhandled.add(frame, at);
        }
        return true;
    }

    /** As {@link #send(ByteBuffer, int, int)}. The caller keeps its own hold on the parcel. */
    boolean send(Parcel parcel, int flags) {
        describe(parcel.format);
        if (!parcel.fits(session)) {
            return mayOffer() && offer(parcel, flags);
        }
        long header = parcel.inlineHeader(id, flags);
        ByteBuffer out = hasCredit() ? claim(EventFrame.cost(header)) : null;
        if (out == null) {
            return false;
        }
        try {
            parcel.writeInline(out, out.position());
            commit(header);
        } finally {
            outlet.release();
        }
        sent(parcel, flags);
        return true;
    }

    /** Forgets the last refusal, before a spell of sending. */
    void begin() {
        starved = false;
    }

    /** Ends a spell of sending, so that another channel may have the link. With {@code more}, it queues up again. */
    void yieldLink(boolean more) {
        if (inLine) {
            outlet.leave(turn, more);
            inLine = more;
        } else if (more) {
            outflow.shared.loop().schedule(pump);
        }
    }

    /** Returns whether the last refusal was for want of room on the link. */
    boolean isStarved() {
        return starved;
    }

    boolean isInLine() {
        return inLine;
    }

    /** Tells of dropped events, if the next event could follow now. */
    boolean sendGap(long count) {
        if (hasCredit()) {
            gapAfterLast += count;
            outlet.sendNumber(FrameType.GAP, id, count);
        }
        return hasCredit();
    }

    /** Tells of dropped events that only the end will follow. That needs no credit, as it happens once. */
    void sendLastGap(long count) {
        if (count > 0 && !endSent) {
            gapAfterLast += count;
            outlet.sendNumber(FrameType.GAP, id, count);
        }
    }

    void sendEnd(int flags) {
        if (!endSent) {
            endSent = true;
            outlet.send(FrameType.END, flags, id);
        }
    }

    /** Ends its service, and returns the events in hand if copies were kept. */
    @Nullable
    EventQueue detach() {
        detached = true;
        yieldLink(false);
        return unhandled;
    }

    void askWhenHandled(long sequence) {
        outlet.sendNumber(FrameType.ASK, id, sequence);
    }

    /** Hastens the ACK that the stream's end waits for. */
    void askAboutLast() {
        if (!askedAboutLast) {
            askedAboutLast = true;
            askWhenHandled(lastSent);
        }
    }

    /** Takes an ACK. Two threads of the subscriber may send them, so an older one may come later. */
    void acknowledge(long credit, long sequence, long count) {
        if ((credit | sequence | count) < 0) {
            throw new ProtocolException("it acknowledged a negative number on stream " + outflow.stream);
        }
        if (credit > spent || sequence > outflow.sequence || count > sentCount) {
            throw new ProtocolException("it acknowledged more than was sent on stream " + outflow.stream);
        }
        returned = Math.max(returned, credit);
        handled = Math.max(handled, sequence);
        long fresh = Math.max(0, count - handledCount);
        handledCount += fresh;
        feed.delivered(fresh);
        for (long i = 0; i < fresh && unhandled != null; i++) {
            unhandled.remove();
        }
        if (unhandled != null) {
            checkCopies(unhandled);
        }
    }

    /**
     * Credit comes back as events are taken, and copies go once they are handled. An honest count lags by a window and
     * two events at most. Parcels are left out, as {@code memory.send} bounds them.
     */
    private void checkCopies(EventQueue copies) {
        long parcels = (long) copies.parcels() * (Frames.HEAD_LIMIT + EventFrame.PULL_CHARGE);
        long lag = copies.bytes() - parcels - outstanding();
        if (lag / 2 - 2L * Frames.longest(session.piggybackLimit()) > window) {
            throw new ProtocolException("it keeps taking events of stream " + outflow.stream + " and handles too few");
        }
    }

    void cancelOffers() {
        List.copyOf(offers).forEach(session::cancel);
    }

    boolean hasCredit() {
        return spent - returned < window || spent == returned;
    }

    private void describe(WireFormat format) {
        if (format.id != describedFormat) {
            outlet.describe(format);
            describedFormat = format.id;
        }
    }

    /**
     * A reader that keeps up frees room within microseconds. Looking again for that long is far cheaper than the
     * queue, which costs two copies and a third thread.
     */
    private @Nullable ByteBuffer claimSoon() {
        long start = System.nanoTime();
        ByteBuffer out = null;
        while (out == null && !inLine && !outflow.shared.loop().inLoop() && System.nanoTime() - start < LINGER_NANOS) {
            for (int i = 0; i < PAUSES_PER_LOOK; i++) {
                Thread.onSpinWait();
            }
            out = outlet.tryClaim(lastFrameBytes);
        }
        return out;
    }

    private @Nullable ByteBuffer claim(int bytes) {
        ByteBuffer out = outlet.claim(bytes, turn);
        if (out == null) {
            inLine = true;
            starved = true;
        }
        return out;
    }

    void commit(long header) {
        lastFrameBytes = Frames.padded(Frames.length(header));
        spent += lastFrameBytes;
        outlet.commit(header);
    }

    private void sent(Parcel parcel, int flags) {
        sent(parcel.sequence(), flags);
        if (unhandled != null) {
            unhandled.add(parcel);
        }
    }

    void sent(long sequence, int flags) {
        lastSent = sequence;
        gapAfterLast = 0;
        sentCount++;
        if (flags != 0) {
            resentCount = sentCount;
        }
    }

    private boolean mayOffer() {
        if (!hasCredit() || offers.size() >= terms.offerLimit()) {
            return false;
        }
        Loop loop = outflow.shared.loop();
        if (!loop.inLoop()) {
            loop.schedule(pump);
        }
        return loop.inLoop();
    }

    private boolean offerOnce(ByteBuffer frame, int at, int formatId, int flags) {
        WireFormat format = outflow.shared.formats().get(formatId);
        describe(format);
        Parcel parcel = Parcel.ofFrame(frame, at, frame.getLong(at), format, outflow.shared.memory());
        offer(parcel, flags);
        parcel.release();
        return true;
    }

    private boolean offer(Parcel parcel, int flags) {
        var offer = new Offered(parcel.hold(), this, flags);
        offers.add(offer);
        spent += parcel.pulledCost();
        sent(parcel, flags);
        ((PeerSubscribers) session.outbound()).offer(offer);
        return true;
    }

    /** A link may finish an offer inside a call that holds the publication's lock, so the rest is left to a job. */
    void finished(Offered offer) {
        outflow.shared
                .loop()
                .execute(() -> outflow.change(() -> {
                    offers.remove(offer);
                    feed.pump();
                }));
    }
}
