package io.tidegate.spi;

import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Carries one connection's {@linkplain Frames frames}, whole and in order, in both directions, and moves byte
 * ranges of the bodies of its large events.
 *
 * <p>{@link #claim}, {@link #commit} and {@link #flush} are called from any thread, under the connection's write lock.
 * They are the hot path, and never wait. The rest is called by the loop, without that lock. An exception from any of
 * them ends the connection, with its message as the reason.
 */
public interface Link {
    /**
     * Returns the size of the largest event to send inline. The link must carry frames of {@link
     * Frames#longest(int)} bytes for it.
     */
    int piggybackLimit();

    /** {@return the card or interface that carries the frames, if the transport chose one} Asked once, at the start. */
    default Optional<String> device() {
        return Optional.empty();
    }

    /**
     * Finds room for one frame. The caller writes its payload by absolute index, after the {@link Frames#HEADER} bytes
     * at the buffer's position, and then commits; or it gives up, leaving anything there.
     *
     * @param bytes the least room needed, header included: a multiple of 8
     * @return a direct little-endian buffer whose position and limit, both multiples of 8, enclose the room; or null if
     *     there is none, and then the link calls {@link LinkHost#writable} once there is; the core wakes
     *     the loop if it means to wait for that
     */
    @Nullable
    ByteBuffer claim(int bytes) throws IOException;

    /**
     * Writes the header of the claimed frame, and sends it: now, or by itself with others soon, for which see {@link
     * LinkHost#requestFlush}.
     */
    void commit(long header) throws IOException;

    /**
     * Sends what is committed, as far as it can without waiting. The loop calls this after {@link
     * LinkHost#requestFlush}, and when a wire that it was asked to watch becomes writable.
     */
    default void flush() throws IOException {}

    /**
     * Learns of a new channel whose runs of events are the same bytes as those of the publication's other channels, so that a link may send
     * them to several peers at once.
     *
     * @param publication tells publications apart, by {@code equals}
     * @param settings the publication's
     * @param lossless if not, this peer must never slow the others
     * @return what commits that channel's runs; or null if {@link #commit} does
     */
    default @Nullable SharedRuns share(Object publication, AttrList settings, boolean lossless) {
        return null;
    }

    /**
     * Lets the peer pull ranges of a body, which is never empty. The core then sends its REQUEST.
     *
     * @param id the body's number, which no other body from this end has on this link
     */
    ExportedBody export(long id, Body body) throws IOException;

    /**
     * Prepares to pull a body that the peer has exported. Its chunks come from {@link CarrierHost#nextChunk}, if at all.
     *
     * @param length the body's, which is positive
     * @param locator the peer's {@link ExportedBody#locator()}: little-endian, unchecked, and valid during this call
     * @throws IOException if the locator is wrong
     */
    PullSource source(long id, long length, ByteBuffer locator) throws IOException;

    /**
     * Hands on what has arrived. The loop calls this for a link that {@linkplain LinkHost#takeWire took its wire}
     * whenever that may be readable, and for any other link to drain it after the lifeline has ended.
     *
     * @return whether anything had arrived
     * @throws java.io.EOFException at the end of a wire
     */
    boolean poll() throws IOException;

    /**
     * Marks one heartbeat of the connection, for a link that has not taken its wire. The lifeline shows only that the
     * peer lives, so a link that can stop carrying frames by itself sends something now, and counts the beats in which it heard
     * nothing. Both ends beat at the same rate.
     *
     * @param nanos the time that one beat stands for
     */
    default void beat(long nanos) {}

    /**
     * Frees everything but the wire. No other call is running or follows. Pulls that are still unfinished need nothing more: the core never reuses their memory. A chunk that was
     * handed out must still be {@linkplain PullChunk#done done}.
     */
    void close();
}
