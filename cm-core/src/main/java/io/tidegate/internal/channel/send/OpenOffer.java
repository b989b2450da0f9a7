package io.tidegate.internal.channel.send;

import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.wire.OutgoingBody;
import java.nio.ByteBuffer;

/** A large event that is on offer to one subscriber. It belongs to the loop, under the cursor lock. */
final class OpenOffer implements OutgoingBody.Owner {
    final LargeEvent event;
    private final OutChannel channel;
    private final OutgoingBody body;
    private LargeEvent.Hold hold;

    OpenOffer(OutChannel channel, LargeEvent event, ByteBuffer head) {
        this.channel = channel;
        this.event = event;
        hold = channel.place.cursor.isServedInFull() ? LargeEvent.Hold.FIRM : LargeEvent.Hold.LOOSE;
        event.move(null, hold);
        if (hold == LargeEvent.Hold.LOOSE) {
            channel.stream.looseOffers.add(this);
        }
        body = channel.peer.transfers().offer(head, event.body, this);
    }

    void withdraw() {
        if (hold != LargeEvent.Hold.WITHDRAWN) {
            channel.stream.looseOffers.remove(this);
            event.move(hold, LargeEvent.Hold.WITHDRAWN);
            hold = LargeEvent.Hold.WITHDRAWN;
            body.withdraw();
        }
    }

    @Override
    public boolean mayBeBorrowed() {
        return hold == LargeEvent.Hold.FIRM;
    }

    @Override
    public void borrowed() {
        channel.stream.change(() -> channel.large.offerFinished(this));
    }

    @Override
    public void finished(boolean reusable) {
        if (!reusable) {
            event.parts.forEach(PooledBlock::quarantine);
        }
        event.move(hold, null);
        channel.stream.change(() -> {
            channel.stream.looseOffers.remove(this);
            channel.large.offerFinished(this);
        });
    }
}
