package io.tidegate.internal.client;

import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.wire.Frame;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.IncomingBody;
import io.tidegate.internal.wire.OutgoingBody;
import io.tidegate.internal.wire.PullQueue;
import io.tidegate.internal.wire.Transfers;
import io.tidegate.spi.Body;
import io.tidegate.spi.Segment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** The large events of a {@link SimulatedLink}. A pull is one step of the history, which reads the sender's memory. */
final class SimulatedTransfers implements Transfers {
    private final SimulatedLink link;
    private final Map<Long, Offer> offers = new LinkedHashMap<>();
    private final Map<Long, Pull> pulls = new LinkedHashMap<>();
    private long lastId;

    private record Offer(ByteBuffer head, Body body, OutgoingBody.Owner owner) {}

    SimulatedTransfers(SimulatedLink link) {
        this.link = link;
    }

    @Override
    public OutgoingBody offer(ByteBuffer head, Body body, OutgoingBody.Owner owner) {
        long id = ++lastId;
        offers.put(id, new Offer(head, body, owner));
        link.writer().send(FrameType.REQUEST, 0, 0, request(id, body.length(), head));
        return () -> link.writer().sendNumber(FrameType.CANCEL, 0, id);
    }

    @Override
    public PullQueue newPullQueue(String stream, AtomicLong held, boolean inPlace) {
        return (body, sequence, partLengths, onEnded) -> ((Pull) body).onEnded = onEnded;
    }

    @Override
    public boolean hasOffers() {
        return !offers.isEmpty();
    }

    void control(Frame frame) {
        long id = frame.number(0);
        if (frame.type() == FrameType.REQUEST) {
            var pull = new Pull(id, frame.number(1));
            pulls.put(id, pull);
            link.inbound.announce(frame.bytesAfter(2).order(ByteOrder.LITTLE_ENDIAN), pull);
        } else if (frame.type() == FrameType.RESPONSE) {
            offers.remove(id).owner.finished(true);
        } else if (pulls.containsKey(id)) {
            pulls.get(id).end(IncomingBody.Outcome.WITHDRAWN);
        }
    }

    boolean pullOne() {
        if (pulls.isEmpty()) {
            return false;
        }
        Pull pull = pulls.values().iterator().next();
        if (!pull.refused) {
            Segment source =
                    link.far.transfers.offers.get(pull.id).body.segments().get(0);
            pull.block = link.manager.lease(pull.length);
            pull.block.copyFrom(source.slab().buffer(), source.offset());
        }
        pull.end(pull.refused ? IncomingBody.Outcome.FAILED : IncomingBody.Outcome.ARRIVED);
        return true;
    }

    void closed() {
        offers.values().forEach(offer -> offer.owner.finished(false));
        offers.clear();
        List.copyOf(pulls.values()).forEach(pull -> pull.end(IncomingBody.Outcome.LOST));
    }

    private static ByteBuffer request(long id, long length, ByteBuffer head) {
        return ByteBuffer.allocate(2 * Long.BYTES + head.remaining())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(id)
                .putLong(length)
                .put(head.duplicate())
                .flip();
    }

    private final class Pull implements IncomingBody {
        final long id;
        final long length;
        Runnable onEnded = () -> {};
        Outcome outcome = Outcome.PENDING;
        PooledBlock block;
        boolean refused;

        Pull(long id, long length) {
            this.id = id;
            this.length = length;
        }

        void end(Outcome how) {
            outcome = how;
            pulls.remove(id);
            link.writer().sendNumber(FrameType.RESPONSE, 0, id);
            onEnded.run();
        }

        @Override
        public long length() {
            return length;
        }

        @Override
        public Outcome outcome() {
            return outcome;
        }

        @Override
        public String failure() {
            return "refused";
        }

        @Override
        public void refuse(String reason) {
            refused = true;
            Optional.ofNullable(take()).ifPresent(blocks -> blocks.forEach(PooledBlock::close));
        }

        @Override
        public List<PooledBlock> take() {
            PooledBlock taken = block;
            block = null;
            return taken == null ? null : List.of(taken);
        }

        @Override
        public void release() {}
    }
}
