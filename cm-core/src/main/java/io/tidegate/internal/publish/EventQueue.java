package io.tidegate.internal.publish;

import io.tidegate.internal.wire.EventFrame;
import io.tidegate.internal.wire.FrameQueue;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.PagePool;
import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Encoded events in order: frames as their bytes, and parcels by reference. The publication's lock guards it. */
final class EventQueue {
    private final FrameQueue frames;
    private final ArrayDeque<Parcel> parcels = new ArrayDeque<>();
    private long count;
    private long bytes;
    private long bodyBytes;

    EventQueue(PagePool pages) {
        frames = new FrameQueue(pages);
    }

    boolean isEmpty() {
        return count == 0;
    }

    /** Returns the room that the events take, counted much as credit is. */
    long bytes() {
        return bytes;
    }

    long count() {
        return count;
    }

    int parcels() {
        return parcels.size();
    }

    /** Returns the memory that the parcels hold. */
    long bodyBytes() {
        return bodyBytes;
    }

    /** Returns whether the first event's sequence is at most this. */
    boolean holdsUpTo(long sequence) {
        return frames.peek() != 0 && EventFrame.sequence(buffer(), position()) <= sequence;
    }

    void add(ByteBuffer frame, int at) {
        add(frame.getLong(at), frame, at);
    }

    void add(long header, ByteBuffer frame, int at) {
        frames.append(header, frame, at);
        count++;
        bytes += EventFrame.cost(header);
    }

    void add(Parcel parcel) {
        frames.append(FrameType.PULLED, 0, parcel.sequence());
        parcels.add(parcel.hold());
        count++;
        bytes += parcel.pulledCost();
        bodyBytes += parcel.body.length();
    }

    /** Returns the first event if it is a parcel. Otherwise it is the frame at {@link #position} in {@link #buffer}. */
    @Nullable
    Parcel peek() {
        return Frames.type(frames.peek()) == FrameType.PULLED ? parcels.element() : null;
    }

    ByteBuffer buffer() {
        return frames.buffer();
    }

    int position() {
        return frames.position();
    }

    void remove() {
        long header = frames.peek();
        frames.remove(header);
        count--;
        if (Frames.type(header) == FrameType.PULLED) {
            Parcel parcel = parcels.remove();
            bytes -= parcel.pulledCost();
            bodyBytes -= parcel.body.length();
            parcel.release();
        } else {
            bytes -= EventFrame.cost(header);
        }
        if (count == 0) {
            frames.rewind();
        }
    }

    /** Moves the first event to the end of a queue, which may be this one. */
    void moveFirstTo(EventQueue other) {
        Parcel parcel = peek();
        if (parcel != null) {
            other.add(parcel);
        } else {
            other.add(buffer(), position());
        }
        remove();
    }

    void moveTo(EventQueue other) {
        while (!isEmpty()) {
            moveFirstTo(other);
        }
    }

    void clear() {
        while (!isEmpty()) {
            remove();
        }
    }
}
