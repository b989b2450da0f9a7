package io.tidegate.fabric.provider;

import java.nio.ByteBuffer;

/** What the protocol does for a {@link Lane}. All but {@link #receive} may be called from any thread. */
public interface LaneHost {

    /**
     * Takes a run of whole, padded frames from a direct little-endian buffer, by absolute index, and is done with the
     * bytes when it returns. It checks them, and ends the connection if they are wrong. It may run handlers, which may
     * claim and commit on any lane, but no lane is closed meanwhile. In the loop, without a lock that a writer takes.
     */
    void receive(ByteBuffer frames, int from, int to);

    /**
     * Sends a frame to the peer's {@link Lane#accept} through the writer, as {@link io.tidegate.spi.LinkHost#send}
     * does; so not from inside the writer.
     */
    void send(int type, ByteBuffer payload);

    /** {@return whether the calling thread runs the loop} For assertions. */
    boolean inLoop();

    /** Has the loop call {@link LaneWriter#flush} once, as soon as commits pause. */
    void requestFlush();

    /** There is room again, after {@link LaneWriter#claim} found none. */
    void writable();

    /** Wakes the peer's loop through the lifeline, at the cost of a socket write. */
    void ringDoorbell();

    /** Ends the connection. {@link Lane#close} follows later, in the loop. */
    void fail(String reason);
}
