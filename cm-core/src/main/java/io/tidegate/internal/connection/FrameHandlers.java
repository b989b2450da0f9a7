package io.tidegate.internal.connection;

import io.tidegate.internal.bulk.BulkTransfers;
import io.tidegate.internal.wire.FrameHandler;

/** Makes the handlers of a new connection's frames. The loop calls it. */
public interface FrameHandlers {
    /** Returns what the connections share for their large events. */
    BulkTransfers bulk();

    FrameHandler.Outbound outbound(PeerConnection connection);

    FrameHandler.Inbound inbound(PeerConnection connection);

    /** Returns what takes the frames about statistics. */
    FrameHandler statistics(PeerConnection connection);
}
