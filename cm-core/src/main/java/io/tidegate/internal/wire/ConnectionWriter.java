package io.tidegate.internal.wire;

import io.tidegate.attr.Units;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.loop.Flusher;
import io.tidegate.internal.loop.Handles;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.loop.SpinLock;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Link;
import io.tidegate.spi.SharedRuns;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The writing side of a connection, for any thread: it holds the write lock over the link.
 *
 * <p>Control frames are never refused: without room they wait in a backlog, and nothing passes them. Events are
 * refused, and their channels then take turns, so that a busy one cannot keep the others off a full link.
 */
public final class ConnectionWriter implements Flusher.Target {
    private static final VarHandle COMMITS = Handles.find(MethodHandles.lookup(), "commits", int.class);
    private static final long BACKLOG_LIMIT = 128L << 20;

    /** What a waiting frame takes in the heap beyond its bytes, which may be only 8. */
    private static final int FRAME_CHARGE = 80;

    private static final long[] NO_NUMBERS = {};

    private final SpinLock lock = new SpinLock();
    private final LoopScheduler loop;
    private final Consumer<String> onBroken;
    private final Consumer<String> onViolation;
    private final ArrayDeque<ByteBuffer> backlog = new ArrayDeque<>();
    private final ArrayDeque<WriteTicket> line = new ArrayDeque<>();
    private final BitSet formatsSent = new BitSet();
    private @Nullable Link link;
    private boolean closed;
    private long backlogBytes;

    /** Whether there is a backlog or a line. */
    private boolean congested;

    private int commits;

    public ConnectionWriter(LoopScheduler loop, Consumer<String> onBroken, Consumer<String> onViolation) {
        this.loop = loop;
        this.onBroken = onBroken;
        this.onViolation = onViolation;
    }

    /**
     * Finds room for an event, as {@link Link#claim} does. With room, the lock is held until {@link #release}. Without, the channel is in line until it {@linkplain #leave leaves}.
     */
    public @Nullable ByteBuffer claim(int bytes, WriteTicket turn) {
        lock.lock();
        ByteBuffer room = null;
        try {
            if (!congested || (sendBacklog() && (line.isEmpty() || line.peek() == turn))) {
                room = claimLink(bytes);
            }
            if (room == null && !turn.inLine && !closed) {
                turn.inLine = true;
                line.add(turn);
                congested = true;
            }
            if (room == null && line.peek() == turn && !loop.inLoop()) {
                loop.wake(); // so that the link can prepare to be told of room
            }
            return room;
        } finally {
            if (room == null) {
                lock.unlock();
            }
        }
    }

    /** Sends the claimed frame. The lock is still held. */
    public void commit(long header) {
        try {
            COMMITS.setOpaque(this, commits + 1);
            Objects.requireNonNull(link).commit(header);
        } catch (IOException | RuntimeException e) {
            broke(e);
        }
    }

    /** The same for a frame that ends with a run which other channels send too. */
    public void commit(long header, SharedRuns shared, long position, int length) {
        try {
            COMMITS.setOpaque(this, commits + 1);
            shared.commit(header, position, length);
        } catch (IOException | RuntimeException e) {
            broke(e);
        }
    }

    /** Ends a claim, committed or not. */
    public void release() {
        lock.unlock();
    }

    /** Takes a channel out of the line, or with {@code more} to its back, and lets the next one try. */
    public void leave(WriteTicket turn, boolean more) {
        lock.lock();
        try {
            if (turn.inLine) {
                line.remove(turn);
            }
            turn.inLine = more && !closed;
            if (turn.inLine) {
                line.add(turn);
            }
            callNext();
        } finally {
            lock.unlock();
        }
    }

    public void send(int channel, Messages.Message message) {
        send(message.type(), 0, channel, ByteBuffer.wrap(message.fields().toBytes()));
    }

    /** Sends a control frame with no payload. */
    public void send(int type, int flags, int channel) {
        send(type, flags, channel, NO_NUMBERS);
    }

    public void sendNumbers(int type, int channel, long[] numbers) {
        send(type, 0, channel, numbers);
    }

    public void sendNumber(int type, int channel, long number) {
        sendNumber(type, 0, channel, number);
    }

    public void sendNumber(int type, int flags, int channel, long number) {
        send(type, flags, channel, new long[] {number});
    }

    /** Describes a format to the peer, unless that has been done. */
    public void describe(WireFormat format) {
        lock.lock();
        try {
            if (!formatsSent.get(format.id)) {
                formatsSent.set(format.id);
                format.pieces().forEach(piece -> put(FrameType.FORMAT, 0, 0, piece));
            }
        } finally {
            lock.unlock();
        }
    }

    public void send(int type, int flags, int channel, ByteBuffer payload) {
        lock.lock();
        try {
            put(type, flags, channel, payload);
        } finally {
            lock.unlock();
        }
    }

    @Override
    public int commits() {
        return (int) COMMITS.getOpaque(this);
    }

    public void open(Link started) {
        lock.lock();
        link = started;
        lock.unlock();
        resume();
    }

    /** The link has room again. */
    public void resume() {
        lock.lock();
        try {
            if (sendBacklog()) {
                callNext();
            }
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void flush() {
        lock.lock();
        try {
            if (link != null) {
                link.flush();
            }
        } catch (IOException | RuntimeException e) {
            broke(e);
        } finally {
            lock.unlock();
        }
    }

    /** Makes sure that the link is never written again. */
    public void close() {
        lock.lock();
        shut();
        lock.unlock();
    }

    private void send(int type, int flags, int channel, long[] numbers) {
        int length = Frames.HEADER + numbers.length * Long.BYTES;
        long header = Frames.header(length, type, flags, channel);
        lock.lock();
        try {
            ByteBuffer room = claimControl(header);
            for (int i = 0; i < numbers.length; i++) {
                room.putLong(room.position() + Frames.HEADER + i * Long.BYTES, numbers[i]);
            }
            commitControl(room, header);
        } finally {
            lock.unlock();
        }
    }

    private void put(int type, int flags, int channel, ByteBuffer payload) {
        int length = Frames.HEADER + payload.remaining();
        if (length > Frames.CONTROL_LIMIT) {
            throw new IllegalArgumentException("a control frame of " + length + " bytes is too long");
        }
        long header = Frames.header(length, type, flags, channel);
        ByteBuffer room = claimControl(header);
        room.put(room.position() + Frames.HEADER, payload, payload.position(), payload.remaining());
        for (int i = length; i < Frames.padded(length); i++) {
            room.put(room.position() + i, (byte) 0);
        }
        commitControl(room, header);
    }

    /** Returns room in the link, or else a heap buffer that will join the backlog. */
    private ByteBuffer claimControl(long header) {
        int bytes = Frames.padded(Frames.length(header));
        ByteBuffer room = sendBacklog() ? claimLink(bytes) : null;
        return room != null ? room : ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private void commitControl(ByteBuffer room, long header) {
        if (room.isDirect()) {
            commit(header);
        } else if (!closed) {
            backlog.add(room.putLong(0, header));
            backlogBytes += FRAME_CHARGE + room.capacity();
            congested = true;
            loop.wake();
            if (backlogBytes > BACKLOG_LIMIT) {
                shut();
                onViolation.accept("it has left over " + Units.formatSize(BACKLOG_LIMIT) + " of replies unread");
            }
        }
    }

    private boolean sendBacklog() {
        for (ByteBuffer frame = backlog.peek(); frame != null; frame = backlog.peek()) {
            ByteBuffer room = claimLink(frame.capacity());
            if (room == null) {
                return false;
            }
            backlog.remove();
            backlogBytes -= FRAME_CHARGE + frame.capacity();
            room.put(room.position() + Frames.HEADER, frame, Frames.HEADER, frame.capacity() - Frames.HEADER);
            commit(frame.getLong(0));
            if (backlog.isEmpty()) {
                callNext();
            }
        }
        return true;
    }

    private void callNext() {
        WriteTicket first = line.peek();
        congested = first != null || !backlog.isEmpty();
        if (first != null) {
            loop.schedule(first.job);
        }
    }

    private @Nullable ByteBuffer claimLink(int bytes) {
        try {
            return link == null ? null : link.claim(bytes);
        } catch (IOException | RuntimeException e) {
            broke(e);
            return null;
        } catch (OutOfMemoryError e) {
            // Other subscribers may have the event already, so this one's connection ends and submit goes on.
            broke(new IOException("no room for a frame of " + bytes + " bytes; raise -XX:MaxDirectMemorySize", e));
            return null;
        }
    }

    private void broke(Exception cause) {
        shut();
        onBroken.accept(Text.printable(cause.getMessage() != null ? cause.getMessage() : cause.toString()));
    }

    private void shut() {
        closed = true;
        link = null;
        backlog.clear();
        line.clear();
    }
}
