package io.tidegate.internal.bulk;

import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.OutgoingBody;
import io.tidegate.internal.wire.ProtocolException;
import io.tidegate.spi.Body;
import io.tidegate.spi.ExportedBody;
import io.tidegate.spi.Link;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One connection's outgoing bodies, each from its REQUEST until its RESPONSE. It belongs to the loop. */
final class OpenOffers {
    private final LoopScheduler loop;
    private final TransferHost host;
    private final Link link;
    private final Map<Long, Offer> open = new LinkedHashMap<>();
    private final Supplier<List<Stripes.Rail>> rails;
    private long lastId;
    private boolean closed;
    private volatile boolean any;

    OpenOffers(LoopScheduler loop, TransferHost host, Link link, Supplier<List<Stripes.Rail>> rails) {
        this.rails = rails;
        this.loop = loop;
        this.host = host;
        this.link = link;
    }

    /** From any thread. */
    boolean any() {
        return any;
    }

    boolean anyFirm() {
        return open.values().stream().anyMatch(offer -> offer.owner.mayBeBorrowed());
    }

    OutgoingBody offer(int flags, ByteBuffer head, Body body, OutgoingBody.Owner owner) {
        var offer = new Offer(++lastId, body, owner);
        if (closed) {
            loop.execute(() -> owner.finished(true));
            return offer;
        }
        open.put(offer.id, offer);
        any = true;
        rails.get().forEach(offer::exportOn);
        try {
            ExportedBody exported = link.export(offer.id, body);
            offer.exported = exported;
            var request = new RequestFrame(offer.id, body.length(), head, exported.locator());
            host.writer()
                    .send(
                            FrameType.REQUEST,
                            flags | (offer.borrowable ? 0 : FrameType.PROVISIONAL),
                            0,
                            request.encode());
        } catch (IOException | RuntimeException e) {
            host.linkFailed(e);
        }
        return offer;
    }

    /** A rail has come up. */
    void exportOn(Stripes.Rail rail) {
        open.values().forEach(offer -> offer.exportOn(rail));
    }

    /** A rail is about to close. */
    void abandonOn(Stripes.Rail rail) {
        for (Offer offer : open.values()) {
            ExportedBody exported = offer.onRails.remove(rail);
            if (exported != null) {
                exported.abandon();
            }
        }
    }

    void declined(long id) {
        find(id).cancel(FrameType.DECLINED);
    }

    void borrowed(long id) {
        Offer offer = find(id);
        if (!offer.borrowable) {
            throw new ProtocolException("it borrowed offer " + id + ", which is provisional or borrowed already");
        }
        offer.borrowable = false;
        offer.owner.borrowed();
    }

    void responded(long id, boolean reusable) {
        Offer offer = find(id);
        if (!offer.selections.isEmpty()) {
            throw new ProtocolException("it answered offer " + id + " before what it had selected from that");
        }
        // If the link throws, the offer stays open, and is finished when the connection ends.
        ExportedBody exported = offer.exported;
        offer.exported = null;
        if (exported != null) {
            exported.release();
        }
        offer.onRails.values().forEach(ExportedBody::release);
        open.remove(id);
        any = !open.isEmpty();
        offer.owner.finished(reusable);
    }

    void abandon() {
        closed = true;
        for (Offer offer : open.values()) {
            offer.tellLink(ExportedBody::abandon);
            offer.onRails.values().forEach(ExportedBody::abandon);
            offer.onRails.clear();
        }
    }

    void closed() {
        List<Offer> unanswered = List.copyOf(open.values());
        open.clear();
        any = false;
        unanswered.forEach(offer -> offer.owner.finished(offer.exported == null));
    }

    Offer find(long id) {
        Offer offer = open.get(id);
        if (offer == null) {
            throw new ProtocolException("it answered offer " + id + ", which is not open");
        }
        return offer;
    }

    final class Offer implements OutgoingBody {
        final long id;
        final Body body;
        final Owner owner;

        /** What the peer has selected from it, and is not done with. Those are withdrawn with it. */
        final List<OutgoingBody> selections = new ArrayList<>(0);

        /** Null while the peer cannot read the body. */
        @Nullable
        ExportedBody exported;

        /** A withdrawal does not stop these, as a rail's chunks are short. */
        final Map<Stripes.Rail, ExportedBody> onRails = new HashMap<>();

        private boolean borrowable;
        private boolean cancelled;

        Offer(long id, Body body, Owner owner) {
            this.id = id;
            this.body = body;
            this.owner = owner;
            borrowable = owner.mayBeBorrowed();
        }

        @Override
        public void withdraw() {
            assert loop.inLoop();
            cancel(0);
        }

        /** The link stops first, so that none of the body's bytes follows the CANCEL. */
        void cancel(int flags) {
            if (!cancelled && !closed && exported != null) {
                cancelled = true;
                tellLink(ExportedBody::stopSending);
                host.writer().sendNumber(FrameType.CANCEL, flags, 0, id);
                List.copyOf(selections).forEach(OutgoingBody::withdraw);
            }
        }

        void exportOn(Stripes.Rail rail) {
            try {
                if (!cancelled && !closed) {
                    ExportedBody onRail = rail.link.export(id, body);
                    onRails.put(rail, onRail);
                    ByteBuffer locator = onRail.locator();
                    ByteBuffer payload = ByteBuffer.allocate(2 * Long.BYTES + locator.remaining())
                            .order(ByteOrder.LITTLE_ENDIAN);
                    host.writer()
                            .send(
                                    FrameType.LOCATOR,
                                    0,
                                    0,
                                    payload.putLong(id)
                                            .putLong(rail.number)
                                            .put(locator.duplicate())
                                            .flip());
                }
            } catch (IOException | RuntimeException e) {
                rail.lose.accept(String.valueOf(e.getMessage()));
            }
        }

        boolean isCancelled() {
            return cancelled;
        }

        void tellLink(Consumer<ExportedBody> call) {
            try {
                if (exported != null) {
                    call.accept(exported);
                }
            } catch (RuntimeException e) {
                host.linkFailed(e);
            }
        }
    }
}
