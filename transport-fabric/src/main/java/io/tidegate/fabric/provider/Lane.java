package io.tidegate.fabric.provider;

import io.tidegate.spi.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * A provider's path to one peer: frames, whole and in order, and reads of the peer's memory. A method belongs to the
 * loop unless it says otherwise.
 */
public interface Lane {
    /**
     * Returns the size of the largest event to send inline: {@link io.tidegate.spi.Terms#piggybackLimit} if that is
     * set, or else the provider's default. Both ends must agree, and carry frames of {@link
     * io.tidegate.spi.Frames#longest(int)} bytes for it.
     */
    int piggybackLimit();

    /** {@return the best size of a chunk, where no schedule asks for less} */
    long chunkSize();

    /** {@return the most chunks to have in flight from this peer} */
    int depth();

    /** {@return the sending side; asked for once} */
    LaneWriter writer();

    /**
     * Hands on all that has arrived from this peer: before a pull is delivered, and after the lifeline has ended. It is
     * never called inside {@link Provider#poll}, and may do the same as that.
     *
     * @return whether anything had arrived
     */
    boolean drain();

    /**
     * Lets the peer read a segment. Cache what is costly by {@link Segment#slab()}, until that is retired.
     *
     * @throws IOException if the lane is broken, which ends the connection
     */
    Exposure register(Segment segment) throws IOException;

    /**
     * Starts a read, or queues it for {@link Provider#reap}. A chunk may take several, as it is cut wherever the source
     * or the target is. Called by the pull thread, possibly during or after {@link #close}: such a read may be dropped.
     */
    void read(Read read);

    /** Returns the memory of an exposure of the peer's, if it can be read where it lies. From any thread but the loop. */
    default Optional<Segment> map(long address, long key, int length) {
        return Optional.empty();
    }

    /**
     * Returns the word that {@link #close} changes. Keys may go unchecked and registrations outlive a lane, so the peer
     * reads it after each event's last chunk, to prove that the offer still stood. From any thread.
     */
    default Guard guard() {
        return Guard.NONE;
    }

    /** As {@link io.tidegate.spi.Link#device}. */
    default Optional<String> device() {
        return Optional.empty();
    }

    /** As {@link io.tidegate.spi.Link#beat}. */
    default void beat(long nanos) {}

    /**
     * Takes a frame that the peer's lane sent with {@link LaneHost#send}.
     *
     * @param payload little-endian, between its position and limit; valid only during the call
     * @return whether the type is known
     * @throws IOException if the frame is wrong, which ends the connection
     */
    default boolean accept(int type, ByteBuffer payload) throws IOException {
        return false;
    }

    /**
     * Frees the lane. Its exposures have ended, and no call to its writer is running or follows. Frames that
     * were committed should still reach the peer. Reads in flight need never complete: the protocol gives them up and
     * their targets are never reused, but the provider must keep those reachable while a read may land.
     */
    void close();
}
