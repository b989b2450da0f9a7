package io.tidegate.datagram;

import io.tidegate.spi.Frames;
import io.tidegate.spi.LinkHost;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Cuts a link's stream into frames, and hands on those of the core. The loop owns it. */
final class FrameCutter {
    private final LinkHost host;
    private final int longestFrame;
    private final Taker own;
    /** It holds the start of a frame, up to its position. */
    private ByteBuffer frames = ByteBuffer.allocateDirect(4096).order(ByteOrder.LITTLE_ENDIAN);

    /** Takes a frame of the transport's own, and returns whether its type is known. */
    interface Taker {
        boolean take(int type, ByteBuffer payload) throws IOException;
    }

    FrameCutter(LinkHost host, int longestFrame, Taker own) {
        this.host = host;
        this.longestFrame = longestFrame;
        this.own = own;
    }

    /** Returns where the stream's next bytes go. {@link #cut} follows. */
    ByteBuffer room() {
        return frames;
    }

    /** Returns whether the room was all used, so that more may be waiting. */
    boolean cut() throws IOException {
        boolean full = !frames.hasRemaining();
        int end = frames.position() & -Long.BYTES;
        int at = 0;
        for (int next = take(at, end); next > at; next = take(at, end)) {
            at = next;
        }
        frames.flip().position(at);
        frames = full && frames.capacity() < longestFrame
                ? ByteBuffer.allocateDirect(Math.min(longestFrame, 4 * frames.capacity()))
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .put(frames)
                : frames.compact();
        return full;
    }

    /** Takes one frame or more, if they are whole, and returns the index of the next. */
    private int take(int at, int end) throws IOException {
        if (at == end) {
            return at;
        }
        long header = frames.getLong(at);
        int length = Frames.length(header);
        if (length < Frames.HEADER || length > longestFrame) {
            throw OwnFrames.violation("a frame of " + length + " bytes");
        } else if (at + length > end) {
            return at;
        } else if (Frames.type(header) < Frames.FIRST_TRANSPORT_TYPE) {
            return host.receive(frames, at, end);
        }
        try {
            boolean known = own.take(
                    Frames.type(header),
                    frames.slice(at + Frames.HEADER, length - Frames.HEADER).order(ByteOrder.LITTLE_ENDIAN));
            if (!known && (Frames.flags(header) & Frames.CRITICAL) != 0) {
                throw OwnFrames.violation(
                        "a critical frame of the unknown type " + Frames.type(header) + "; is it a newer version?");
            }
        } catch (BufferUnderflowException e) {
            throw OwnFrames.violation("a frame of type " + Frames.type(header) + " with only " + length + " bytes");
        }
        return at + Frames.padded(length);
    }
}
