package io.tidegate.internal.connection;

import io.tidegate.internal.wire.Frame;
import io.tidegate.spi.Pull;
import io.tidegate.spi.PullSource;
import java.nio.ByteBuffer;

/** The channels of one connection: those that leave it and those that arrive. All calls are made by the loop. */
public interface Sides {
    /** What every side takes. */
    interface Side {
        /** Handles a control frame, and throws if it breaks the protocol. */
        void control(Frame frame);

        /** The connection has ended. {@code reason} completes "lost the peer: ...". */
        void closed(String reason);
    }

    /** The publishing side. */
    interface Outbound extends Side {
        /** The peer's window has opened or shut. */
        void windowChanged();
    }

    /** The subscribing side. */
    interface Inbound extends Side {
        /** Takes the EVENT with this header and any of its channel that follow, and returns the index after them. */
        int events(ByteBuffer frames, int at, int to, long header);

        /** Wakes the consumers of the events taken so far. Called before a control frame, and after the last frame. */
        void wakeConsumers();

        /** Takes the head of a large event. */
        Pull announce(ByteBuffer head, int from, int to, long length, PullSource source);
    }

    Outbound outbound(Session session);

    Inbound inbound(Session session);

    /** Returns what takes the frames about statistics. */
    Side inquiries(Session session);
}
