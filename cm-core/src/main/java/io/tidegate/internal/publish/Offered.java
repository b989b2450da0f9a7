package io.tidegate.internal.publish;

import io.tidegate.spi.Body;
import io.tidegate.spi.Offer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A parcel that is on offer to one subscriber. It belongs to the loop. */
final class Offered implements Offer {
    final Parcel parcel;
    private final OutChannel channel;
    private final int flags;

    Offered(Parcel parcel, OutChannel channel, int flags) {
        this.flags = flags;
        this.parcel = parcel;
        this.channel = channel;
    }

    @Override
    public ByteBuffer head() {
        return parcel.announcement(channel.id, flags);
    }

    @Override
    public Body body() {
        return parcel.body;
    }

    /** A failure is left for the subscriber to report, as that keeps it ahead of the event's ACK. */
    @Override
    public void finish(@Nullable String failure) {
        if (((PeerSubscribers) channel.session.outbound()).finished(this)) {
            parcel.release();
            channel.finished(this);
        }
    }
}
