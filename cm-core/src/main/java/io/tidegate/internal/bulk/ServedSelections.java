package io.tidegate.internal.bulk;

import io.tidegate.Publication;
import io.tidegate.Ranges;
import io.tidegate.internal.memory.Gather;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.OutgoingBody;
import io.tidegate.internal.wire.ProtocolException;
import io.tidegate.spi.Body;
import io.tidegate.spi.Frames;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The ranges that one peer has selected from this end's offers. Each becomes an offer of its own, so that transports,
 * windows and holds treat it as any other: a few long runs where they lie, and otherwise a packed copy. It belongs to the
 * loop.
 */
final class ServedSelections {
    /** A read of a shorter run costs more than copying it. */
    private static final long LONG_RUN = 16 * 1024;

    /** The packed copies that one peer may keep waiting, unless there is only one. */
    static final long PACKED_BYTES = 32L << 20;

    private final ConnectionTransfers connection;
    private final BulkTransfers shared;
    private final OpenOffers offers;
    private final ArrayDeque<Served> toPack = new ArrayDeque<>();
    private int open;
    private long packedBytes;
    private boolean packing;
    private boolean closed;

    ServedSelections(ConnectionTransfers connection, OpenOffers offers) {
        this.connection = connection;
        this.shared = connection.shared;
        this.offers = offers;
    }

    void select(SelectFrame frame) {
        OpenOffers.Offer whole = offers.find(frame.offer());
        Ranges ranges = frame.ranges();
        if (whole.owner instanceof Served || ranges.run() == 0 || ranges.end() > whole.body.length()) {
            throw new ProtocolException("it selected bytes that offer " + whole.id + " does not have");
        } else if (++open > SelectFrame.OPEN_LIMIT) {
            throw new ProtocolException("it made more than " + SelectFrame.OPEN_LIMIT + " selections at once");
        }
        var served = new Served(frame, whole);
        whole.selections.add(served);
        long runs = ranges.length() / ranges.run();
        boolean fewAndLong = runs == 1 || (ranges.run() >= LONG_RUN && runs <= Frames.SEGMENT_LIMIT);
        Body view = fewAndLong ? Gather.view(whole.body, ranges) : null;
        if (whole.isCancelled()) {
            served.deny(0);
        } else if (view != null && view.segments().size() <= Frames.SEGMENT_LIMIT) {
            served.offer(view);
        } else {
            toPack.add(served);
            packNext();
        }
    }

    /** Packing takes the processor from the program, so none is begun during a hold. */
    void packNext() {
        Served next = toPack.peek();
        if (next == null
                || packing
                || shared.holds().isHolding()
                || (packedBytes > 0 && next.length > PACKED_BYTES - packedBytes)) {
            return;
        }
        toPack.remove();
        packing = true;
        shared.mapper().execute(next::pack);
    }

    /** The connection is ending. A copy that is under way reads memory that will never be reused. */
    void close() {
        closed = true;
        toPack.clear();
    }

    /** It keeps the whole offer open, until it is finished or denied. */
    private final class Served implements OutgoingBody, OutgoingBody.Owner {
        private final SelectFrame frame;
        private final OpenOffers.Offer whole;
        private final long length;
        private @Nullable OutgoingBody offer;
        private @Nullable PooledBlock copy;

        Served(SelectFrame frame, OpenOffers.Offer whole) {
            this.frame = frame;
            this.whole = whole;
            length = frame.ranges().length();
        }

        /** Outside the loop. */
        void pack() {
            try {
                PooledBlock block = shared.packed().leaseForCopy(length);
                Gather.copy(whole.body, frame.ranges(), block);
                shared.loop().execute(() -> packed(block));
            } catch (RuntimeException | Error e) {
                LoggerFactory.getLogger(Publication.class)
                        .warn("cannot pack what {} selected: {}", connection.host.who(), e.toString());
                shared.loop().execute(() -> packed(null));
            }
        }

        private void packed(@Nullable PooledBlock block) {
            packing = false;
            copy = block;
            packedBytes += block == null ? 0 : length;
            if (block == null || whole.isCancelled() || closed) {
                deny(block == null ? FrameType.NO_MEMORY : 0);
            } else {
                offer(new Body(block.segments()));
                packNext();
            }
        }

        void offer(Body body) {
            shared.holds().beforeOffer(connection);
            offer = offers.offer(FrameType.SELECTED, frame.answerHead(), body, this);
        }

        void deny(int flags) {
            connection.host.writer().sendNumber(FrameType.DENY, flags, 0, frame.number());
            finished(true);
        }

        @Override
        public void withdraw() {
            if (offer != null) {
                offer.withdraw();
            } else if (toPack.remove(this)) {
                deny(0);
            }
        }

        @Override
        public void finished(boolean reusable) {
            open--;
            whole.selections.remove(this);
            if (copy != null) {
                if (!reusable) {
                    copy.quarantine();
                }
                copy.close();
                packedBytes -= length;
            }
            packNext();
        }
    }
}
