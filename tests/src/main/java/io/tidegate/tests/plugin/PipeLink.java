package io.tidegate.tests.plugin;

import io.tidegate.spi.Body;
import io.tidegate.spi.ExportedBody;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Link;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.PullSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SocketChannel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries frames on a socket that the manager's loop does not watch. So whoever moves bytes rings the other's doorbell:
 * after a write there is something to read, and after a read there is room to write.
 *
 * <p>The holder of the connection's write lock owns {@code claimed}. {@code outgoing} and {@code starved} are guarded
 * by the monitor of {@code outgoing}. The loop owns the rest.
 */
final class PipeLink implements Link {
    private final SocketChannel socket;
    private final LinkHost host;
    private final int piggybackLimit;
    private final Consumer<PipeLink> onClose;
    private final PipeExports exports;
    private final PipeFetches fetches;
    private final ByteBuffer claimed;
    private final ByteBuffer outgoing;
    private final ByteBuffer incoming;
    private boolean starved;
    private boolean closed;
    private @Nullable String broken;

    PipeLink(SocketChannel socket, LinkHost host, int piggybackLimit, Consumer<PipeLink> onClose) {
        this.socket = socket;
        this.host = host;
        this.piggybackLimit = piggybackLimit;
        this.onClose = onClose;
        exports = new PipeExports(host);
        fetches = new PipeFetches(host);
        int longest = Frames.longest(piggybackLimit);
        claimed = buffer(longest);
        outgoing = buffer(8 * longest);
        incoming = buffer(8 * longest);
    }

    private static ByteBuffer buffer(int bytes) {
        return ByteBuffer.allocateDirect(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    @Override
    public int piggybackLimit() {
        return piggybackLimit;
    }

    @Override
    public @Nullable ByteBuffer claim(int bytes) {
        synchronized (outgoing) {
            // The caller may fill all the room that it gets, which is more than it asked for.
            if (outgoing.remaining() < claimed.capacity()) {
                starved = true;
                return null;
            }
        }
        return claimed.clear();
    }

    @Override
    public void commit(long header) {
        claimed.clear().putLong(0, header).limit(Frames.padded(Frames.length(header)));
        synchronized (outgoing) {
            outgoing.put(claimed);
        }
        host.requestFlush();
    }

    @Override
    public void flush() {
        write();
    }

    @Override
    public ExportedBody export(long id, Body body) {
        return exports.export(id, body);
    }

    @Override
    public PullSource source(long id, long length, ByteBuffer locator) {
        return fetches.new Incoming(id);
    }

    @Override
    public boolean poll() {
        boolean moved = moveBytes();
        try {
            moved |= dispatch();
        } catch (Message.Malformed e) {
            broken = e.getMessage();
        }
        // Only now, so that whatever the peer sent before it went is delivered first.
        if (broken != null) {
            host.fail(broken);
            return false;
        }
        return moved;
    }

    /** Writes and reads what the socket allows, and tells whether that leaves something to do. */
    boolean moveBytes() {
        if (closed) {
            return false;
        }
        boolean wrote = write();
        return read() || wrote;
    }

    private boolean write() {
        boolean wasStarved;
        synchronized (outgoing) {
            if (outgoing.position() == 0) {
                return false;
            }
            try {
                if (socket.write(outgoing.flip()) == 0) {
                    return false;
                }
            } catch (IOException e) {
                // The peer has gone. Reading reports that, after its last frames.
                return false;
            } finally {
                outgoing.compact();
            }
            wasStarved = starved;
            starved = false;
        }
        host.ringDoorbell();
        if (wasStarved) {
            host.writable();
        }
        return true;
    }

    private boolean read() {
        try {
            int count = socket.read(incoming);
            if (count < 0) {
                broken = "the peer closed its pipe";
            } else if (count > 0) {
                host.ringDoorbell();
            }
            return count != 0;
        } catch (IOException e) {
            broken = "the pipe broke: " + e.getMessage();
            return true;
        }
    }

    /** Hands on every whole frame. The core takes its own, and stops at each of ours. */
    private boolean dispatch() {
        int end = incoming.position();
        int at = 0;
        while (at < end && (at = host.receive(incoming, at, end)) + Frames.HEADER <= end) {
            int length = Frames.length(incoming.getLong(at));
            Message.expect(length <= claimed.capacity(), "a frame that is too long");
            if (at + Frames.padded(length) > end) {
                break;
            }
            handle(Message.read(incoming, at));
            at += Frames.padded(length);
        }
        incoming.limit(end).position(at).compact();
        return at > 0;
    }

    private void handle(Message message) {
        switch (message.type()) {
            case Message.DATA -> fetches.onData(message);

            case Message.FETCH -> exports.onFetch(message);

            default -> throw new Message.Malformed("the peer sent a frame of the unknown type " + message.type());
        }
    }

    @Override
    public void close() {
        closed = true;
        onClose.accept(this);
        fetches.close();
        PipeSetup.release(socket);
    }
}
