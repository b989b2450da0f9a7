package io.tidegate.internal.bulk;

import io.tidegate.Peer;
import io.tidegate.internal.wire.ConnectionWriter;
import io.tidegate.internal.wire.IncomingBody;
import io.tidegate.spi.Carrier;
import java.nio.ByteBuffer;

/** A connection, as its large events see it. Any thread may call it, but for {@link #announce}. */
public interface TransferHost {
    Peer peer();

    /** Names the peer, for messages. */
    String who();

    Carrier carrier();

    ConnectionWriter writer();

    boolean isOpen();

    /** Ends the connection, later, because its link threw. */
    void linkFailed(Exception cause);

    /** Passes an offer to the channels. In the loop. */
    void announce(ByteBuffer head, IncomingBody body);
}
