package io.tidegate.internal.bulk;

import io.tidegate.internal.wire.Frame;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.IncomingBody;
import io.tidegate.internal.wire.OutgoingBody;
import io.tidegate.internal.wire.ProtocolException;
import io.tidegate.internal.wire.PullQueue;
import io.tidegate.internal.wire.Transfers;
import io.tidegate.spi.Body;
import io.tidegate.spi.Link;
import io.tidegate.spi.PullSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** One connection's large events in both directions: it takes their frames. It belongs to the loop. */
public final class ConnectionTransfers implements Transfers {
    /**
     * Bounds the heap that a peer's open offers take. The channels' own limits would allow four million of them; this
     * allows 10,000 channels to be full at once.
     */
    private static final long OFFERED_LIMIT = 256L << 20;

    /** About what an incoming body takes in the heap, beside the transport's copy of its locator. */
    private static final int OFFER_CHARGE = 256;

    public final Stripes stripes;

    final BulkTransfers shared;
    final TransferHost host;

    private final Link link;
    private final OpenOffers offers;
    private final ServedSelections served;
    private final AskedSelections asked;
    private final Map<Long, IncomingPull> incoming = new LinkedHashMap<>();
    private long lastIncomingId;
    private long charged;
    private int scheduleSent = -1;
    private long openingSent;

    @SuppressWarnings("NullAway") // its parts keep it, and call it only once this has returned
    public ConnectionTransfers(BulkTransfers shared, TransferHost host, Link link) {
        this.shared = shared;
        this.host = host;
        this.link = link;
        offers = new OpenOffers(shared.loop(), host, link, this::railsToExportOn);
        stripes = new Stripes(this, offers, link);
        served = new ServedSelections(this, offers);
        asked = new AskedSelections(this);
    }

    /** Joins the manager's other connections, and tells the peer of the schedule. */
    public void start() {
        assert shared.loop().inLoop();
        shared.pulls().add(this);
        shared.holds().add(this);
    }

    @Override
    public OutgoingBody offer(ByteBuffer head, Body body, OutgoingBody.Owner owner) {
        assert shared.loop().inLoop();
        shared.holds().beforeOffer(this);
        return offers.offer(0, head, body, owner);
    }

    @Override
    public PullQueue newPullQueue(String stream, AtomicLong held, boolean inPlace) {
        return new ChannelPulls(this, stream, held, inPlace);
    }

    @Override
    public boolean hasOffers() {
        return offers.any();
    }

    boolean hasPulls() {
        return !incoming.isEmpty();
    }

    /** Returns whether it has an offer that may not be taken back, as a lossy subscriber's may. */
    boolean hasFirmOffers() {
        return offers.anyFirm();
    }

    /** Handles a frame that {@link FrameType#isAboutTransfers}, and throws if it breaks the protocol. */
    public void control(Frame frame) {
        assert shared.loop().inLoop();
        long number = frame.number(0);
        switch (frame.type()) {
            case FrameType.REQUEST -> requested(frame);
            case FrameType.SELECT -> served.select(SelectFrame.read(frame));
            case FrameType.DENY -> asked.denied(number, frame.has(FrameType.NO_MEMORY));
            case FrameType.RESPONSE -> {
                offers.responded(number, !frame.has(FrameType.STILL_VIEWED));
                if (!offers.any()) {
                    shared.holds().drained(this);
                }
            }
            case FrameType.BORROWED -> offers.borrowed(number);
            case FrameType.DECLINE -> offers.declined(number);
            case FrameType.RAIL_UP -> stripes.upAtPeer(number);
            case FrameType.LOCATOR ->
                stripes.located(
                        incoming.get(number),
                        number == lastIncomingId + 1,
                        frame.number(1),
                        frame.bytesAfter(2).slice().order(ByteOrder.LITTLE_ENDIAN));
            case FrameType.HOLD -> shared.pulls().hold(this, number);
            case FrameType.HELD -> {
                if (frame.has(FrameType.IN_ADVANCE)) {
                    shared.holds().paused(this, number);
                } else if (frame.has(FrameType.OVERDUE)) {
                    shared.holds().overdue(this);
                } else {
                    shared.holds().held(this, number);
                }
            }
            case FrameType.CANCEL -> {
                // An unknown id is no fault: the CANCEL may have crossed the RESPONSE.
                IncomingPull pull = incoming.get(number);
                if (pull != null) {
                    pull.cancelled(!frame.has(FrameType.DECLINED));
                } else {
                    asked.cancelled(number);
                }
            }
            default -> frame.skip();
        }
    }

    /** The link is about to close. */
    public void closing() {
        assert shared.loop().inLoop();
        served.close();
        offers.abandon();
    }

    /** The link has closed: ends every offer and pull. */
    public void closed() {
        assert shared.loop().inLoop();
        offers.closed();
        List.copyOf(incoming.values()).forEach(IncomingPull::linkClosed);
        asked.closed();
        shared.holds().forget(this);
        shared.pulls().forget(this);
    }

    /** Leaves an offer at the peer, to be pulled from on demand. */
    IncomingBody leave(IncomingPull offer, IncomingBody.Demand demand) {
        incoming.remove(offer.id);
        return asked.leave(offer, demand);
    }

    void holdEnded() {
        served.packNext();
    }

    /** Lets the sender have its memory back. */
    void respond(IncomingPull pull, boolean reusable) {
        incoming.remove(pull.id);
        charged -= pull.charge;
        host.writer().sendNumber(FrameType.RESPONSE, reusable ? 0 : FrameType.STILL_VIEWED, 0, pull.id);
    }

    void send(int type, long number) {
        host.writer().sendNumber(type, 0, number);
    }

    /**
     * Tells the peer of this end's schedule, if that is news.
     *
     * @param opens when, by the wall clock, the window opens that the peer's events wait for; or 0 if they do not
     */
    void tellSchedule(boolean scheduled, long opens) {
        int flags = (scheduled ? FrameType.SCHEDULED : 0) | (opens != 0 ? FrameType.SHUT : 0);
        if (flags != scheduleSent || opens != openingSent) {
            scheduleSent = flags;
            openingSent = opens;
            long wait = opens == 0 ? 0 : Math.max(0, opens - PullTrace.now());
            host.writer().sendNumber(FrameType.SCHEDULE, flags, 0, wait);
        }
    }

    private List<Stripes.Rail> railsToExportOn() {
        return stripes.atBothEnds();
    }

    private void requested(Frame frame) {
        RequestFrame request = RequestFrame.read(frame);
        if (request.id() != ++lastIncomingId) {
            throw new ProtocolException("its offer " + request.id() + " is out of turn");
        }
        int charge = OFFER_CHARGE + 2 * request.locator().remaining();
        charged += charge;
        if (charged > OFFERED_LIMIT) {
            throw new ProtocolException("it went on offering with " + incoming.size() + " offers open");
        }
        PullSource source;
        try {
            source = link.source(request.id(), request.length(), request.locator());
        } catch (IOException e) {
            throw new ProtocolException(String.valueOf(e.getMessage()));
        }
        var pull = new IncomingPull(
                this, request.id(), request.length(), source, charge, !frame.has(FrameType.PROVISIONAL));
        incoming.put(pull.id, pull);
        stripes.offered(pull);
        if (frame.has(FrameType.SELECTED)) {
            asked.offered(SelectFrame.answered(request.head()), pull);
        } else {
            host.announce(request.head(), pull);
        }
    }
}
