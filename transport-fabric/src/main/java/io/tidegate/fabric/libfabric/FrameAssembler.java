package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.provider.LaneHost;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns one peer's messages back into frames, whole and in order, or ends the connection. It belongs to the loop.
 *
 * <p>A provider matches messages with receives in order, but may complete a short one before a long one. So a message
 * that is early is held while a receive posted before its own is still open. Once none is, the gap is real.
 */
final class FrameAssembler {
    private static final int HELD_LIMIT = 64 << 20;

    /** What holding a message costs beyond its bytes. */
    private static final int HELD_OVERHEAD = 128;

    private final long tag;
    private final int longestFrame;
    private final Map<Integer, Held> held = new HashMap<>();
    private @Nullable LaneHost host;
    private @Nullable ByteBuffer assembly;
    private @Nullable String fault;
    private int heldBytes;
    private int expected;
    private long delivered;

    private record Held(ByteBuffer message, long post) {}

    FrameAssembler(long tag, int longestFrame) {
        this.tag = tag;
        this.longestFrame = longestFrame;
    }

    /** From now on frames go to the host; those that came before follow at the next {@link #release}. */
    void start(LaneHost started) {
        host = started;
    }

    /** Takes a message that names this lane, and tells whether it really is the peer's. */
    boolean accept(ByteBuffer buffer, int at, int length, long post) {
        if (MessageHeader.tag(buffer, at) != tag) {
            return false;
        }
        if (fault != null) {
            return true;
        }
        int number = MessageHeader.number(buffer, at);
        if (number == expected && host != null) {
            deliver(host, buffer, at, length, true);
        } else if (number - expected < 0 || held.containsKey(number)) {
            fault = "message " + Integer.toUnsignedString(number) + " from the peer arrived twice";
        } else if (heldBytes > HELD_LIMIT) {
            fault = gap();
        } else {
            ByteBuffer copy = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
            held.put(number, new Held(copy.put(0, buffer, at, length), post));
            heldBytes += length + HELD_OVERHEAD;
        }
        return true;
    }

    /** Delivers the held messages whose turn has come, and decides whether the rest wait in vain. */
    void release(long earliestOpenPost) {
        if (host == null) {
            return;
        }
        for (Held next = held.remove(expected); next != null && fault == null; next = held.remove(expected)) {
            heldBytes -= next.message.capacity() + HELD_OVERHEAD;
            deliver(host, next.message, 0, next.message.capacity(), false);
        }
        if (fault == null && held.values().stream().anyMatch(early -> early.post < earliestOpenPost)) {
            fault = gap();
        }
    }

    boolean isHolding() {
        return host != null && fault == null && !held.isEmpty();
    }

    /** Returns why the connection must end, if it must. Nothing more is delivered then. */
    @Nullable
    String fault() {
        return fault;
    }

    long delivered() {
        return delivered;
    }

    String gap() {
        return "message " + Integer.toUnsignedString(expected) + " from the peer was lost or overtaken in the fabric";
    }

    private void deliver(LaneHost to, ByteBuffer buffer, int at, int length, boolean direct) {
        expected++;
        delivered++;
        int from = at + MessageHeader.BYTES;
        int bytes = length - MessageHeader.BYTES;
        boolean continued = MessageHeader.continued(buffer, at);
        if (direct && !continued && (assembly == null || assembly.position() == 0)) {
            to.receive(buffer, from, from + bytes);
            return;
        }
        if (assembly == null) {
            try {
                assembly = ByteBuffer.allocateDirect(longestFrame).order(ByteOrder.LITTLE_ENDIAN);
            } catch (OutOfMemoryError e) {
                fault = "no room for a frame of " + longestFrame + " bytes; raise -XX:MaxDirectMemorySize";
                return;
            }
        }
        int filled = assembly.position();
        if (bytes > longestFrame - filled) {
            fault = "the peer sent a frame of more than " + longestFrame + " bytes";
            return;
        }
        assembly.put(filled, buffer, from, bytes).position(continued ? filled + bytes : 0);
        if (!continued) {
            to.receive(assembly, 0, filled + bytes);
        }
    }
}
