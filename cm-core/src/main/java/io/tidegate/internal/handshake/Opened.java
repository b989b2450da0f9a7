package io.tidegate.internal.handshake;

import io.tidegate.Peer;
import io.tidegate.TransportStatus;
import io.tidegate.attr.AttrList;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.LinkSetup;
import io.tidegate.spi.Wire;
import java.time.Duration;
import java.util.List;

/**
 * A finished handshake. Whoever receives it owns the wire and the setup: it starts the setup, or calls {@link #discard}.
 *
 * @param wire non-blocking, registered with no selector, and read exactly to the end of the handshake
 * @param transport the winning candidate, such as {@code socket} or {@code fabric/local}
 * @param rejected every other candidate, with the reason; the same at both ends
 * @param settings this end's settings for the connection
 * @param peersTimeout the other end's {@code peer-timeout}; positive, and perhaps {@code Units.FOREVER}
 */
public record Opened(
        Wire wire,
        LinkSetup setup,
        Carrier carrier,
        String transport,
        Peer peer,
        List<TransportStatus> rejected,
        boolean dialler,
        AttrList settings,
        Duration peersTimeout) {

    /** Frees a connection that will not be started. */
    public void discard() {
        Faults.abandon(setup);
        Faults.close(wire);
    }
}
