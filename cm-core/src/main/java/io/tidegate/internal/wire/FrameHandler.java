package io.tidegate.internal.wire;

import java.nio.ByteBuffer;

/** Takes one kind of a connection's frames. The loop calls it. */
public interface FrameHandler {
    /** Handles a frame, and throws if it breaks the protocol. */
    void control(Frame frame);

    /** The connection has ended. {@code reason} completes "lost the peer: ...". */
    void closed(String reason);

    /** The publishing side. */
    interface Outbound extends FrameHandler {
        /** The peer's window has opened or shut. */
        void windowChanged();
    }

    /** The subscribing side. */
    interface Inbound extends FrameHandler {
        /** Takes the whole EVENTS frame that has this header. */
        void events(ByteBuffer frames, int at, long header);

        /** Wakes the consumers of the events taken so far. Called before any other frame, and after the last. */
        void wakeConsumers();

        /** Takes a large event: the bytes of its head, from 0 to the limit, and its body. */
        void announce(ByteBuffer head, IncomingBody body);
    }
}
