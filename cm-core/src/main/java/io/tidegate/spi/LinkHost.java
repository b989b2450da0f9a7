package io.tidegate.spi;

import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.util.function.BooleanSupplier;

/**
 * What a connection does for its {@link Link}. A method belongs to the loop unless it says otherwise, and none throws
 * for the peer's faults: the core ends the connection itself. It closes a link only between calls into the plugin.
 *
 * <p>Only Tidegate implements this interface, and it may add methods.
 */
public interface LinkHost {
    /**
     * Takes the socket over, to carry the frames on it; only during {@link LinkSetup#start}. Otherwise the socket
     * stays the lifeline, on which the core exchanges heartbeats and doorbells, and notices the peer's death.
     */
    Wire takeWire();

    /**
     * Takes the core's frames from a direct little-endian buffer, by absolute index, and is done with the bytes when
     * it returns. It may run inline handlers, which may claim and commit.
     *
     * @return the index of the first frame that it left: one that does not end by {@code to}, or one of the
     *     transport's own; or {@code to}, also if the connection has ended
     */
    int receive(ByteBuffer frames, int from, int to);

    /** {@return whether the calling thread runs the loop} For assertions, from any thread. */
    boolean inLoop();

    /**
     * Sends a frame of the transport's own through {@link Link#claim} and {@link Link#commit}, in order, keeping a copy
     * while there is no room. From any thread that does not hold the write lock.
     *
     * @param payload the bytes between its position and limit, so that the frame is within {@link Frames#CONTROL_LIMIT}
     */
    void send(int type, int flags, ByteBuffer payload);

    /**
     * Has the loop call {@link Link#flush} once: as soon as commits pause, and within about 200 microseconds if they
     * do not. From any thread, with or without the write lock.
     */
    void requestFlush();

    /** Has the loop call {@link Link#flush} once, when the taken wire is writable. From any thread. */
    void flushWhenWritable();

    /** There is room again, after {@link Link#claim} found none. From any thread, with or without the write lock. */
    void writable();

    /** Wakes the peer's loop through the lifeline, at the cost of a socket write. From any thread. */
    void ringDoorbell();

    /**
     * Has the loop read a non-blocking channel of the link's own, whenever it may be readable.
     *
     * @param reader returns whether anything had arrived
     * @return what stops that; run it in the loop, before closing the channel
     */
    Runnable watch(SelectableChannel channel, BooleanSupplier reader);

    /** Tells the program, by a notice and a warning, that the link goes on in a lesser way. From any thread. */
    void fellBack(String how);

    /** Ends the connection, because the link broke or the peer broke the protocol. From any thread. */
    void fail(String reason);
}
