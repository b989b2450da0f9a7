package io.tidegate.evpath.net;

import io.tidegate.evpath.wire.FrameReader;
import io.tidegate.evpath.wire.Frames;
import io.tidegate.internal.loop.Deadline;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * A connection that this end dialled. One thread at a time uses it, and any may {@link #close} it. It reads whenever it
 * writes, since that is how a dead receiver shows, and since C may send on a connection that it accepted.
 * The caller does the I/O, with no hand-off: the selector only gives its waits a deadline.
 */
final class OutgoingConnection implements FrameReader.Events, Closeable {
    private static final int WRITE_LIMIT = 256 << 10;

    final String name;
    private final SocketChannel channel;
    private final Selector selector;
    private final SelectionKey key;
    private final FrameReader frames = new FrameReader(false, 0, this);
    private int peerManager;

    OutgoingConnection(InetSocketAddress address) throws IOException {
        name = address.getHostString() + ":" + address.getPort();
        selector = Selector.open();
        SocketChannel opened = null;
        try {
            opened = SocketChannel.open(StandardProtocolFamily.INET);
            channel = opened.setOption(StandardSocketOptions.TCP_NODELAY, true)
                    .setOption(StandardSocketOptions.SO_KEEPALIVE, true);
            key = channel.configureBlocking(false).register(selector, 0);
            channel.connect(address);
        } catch (IOException e) {
            selector.close();
            if (opened != null) {
                opened.close();
            }
            throw e;
        }
    }

    /** Shakes hands, and returns the ID of the manager that answered. */
    int open(Deadline deadline) throws IOException {
        while (!channel.finishConnect()) {
            await(SelectionKey.OP_CONNECT, deadline, "it did not answer");
        }
        write(Frames.handshake(ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE), false), deadline);
        while (!frames.isGreeted()) {
            await(
                    SelectionKey.OP_READ,
                    deadline,
                    "it did not answer the handshake; the C program must serve its network");
            checkAlive();
        }
        return peerManager;
    }

    /** Writes it all, or throws {@link SocketTimeoutException} with the buffer's position at what is left. */
    void write(ByteBuffer bytes, Deadline deadline) throws IOException {
        while (bytes.hasRemaining()) {
            checkAlive();
            // The JDK writes from the heap through a direct buffer of the same size, which it then keeps.
            int count = channel.write(bytes.slice(bytes.position(), Math.min(bytes.remaining(), WRITE_LIMIT)));
            bytes.position(bytes.position() + count);
            if (count == 0) {
                await(SelectionKey.OP_WRITE | SelectionKey.OP_READ, deadline, "it took no more");
            }
        }
    }

    /** C closes a connection when it has read to its end, which is the only acknowledgement that there is. One that it leaves with bytes unread is reset. */
    void finish(Deadline deadline) throws IOException {
        if (!read()) {
            // It closed first. If events reached its host after that, the answer was a reset, which only a write meets.
            channel.write(ByteBuffer.allocate(1));
            return;
        }
        channel.shutdownOutput();
        while (read()) {
            await(SelectionKey.OP_READ, deadline, "it had not read everything");
        }
    }

    private void checkAlive() throws IOException {
        if (!read()) {
            throw new EOFException("it closed the connection");
        }
    }

    private boolean read() throws IOException {
        int count = channel.read(frames.room());
        frames.filled(Math.max(count, 0));
        for (boolean more = count > 0; more; ) {
            more = frames.next();
        }
        return count >= 0;
    }

    private void await(int operations, Deadline deadline, String otherwise) throws IOException {
        if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException("the wait for it was interrupted");
        } else if (deadline.remaining() == 0) {
            throw new SocketTimeoutException(otherwise);
        }
        try {
            key.interestOps(operations);
            selector.select(ready -> {}, TimeUnit.NANOSECONDS.toMillis(deadline.remaining()) + 1);
        } catch (ClosedSelectorException | CancelledKeyException e) {
            throw new ClosedChannelException();
        }
    }

    @Override
    public void handshake(int manager, boolean answer) {
        peerManager = manager;
    }

    @Override
    public void record(long stone, String description, ByteBuffer attributes, ByteBuffer data) throws IOException {
        unusable("");
    }

    @Override
    public void unusable(String why) throws IOException {
        throw new ProtocolException("it sent an event back, which only a listener takes; give it a listener's contact");
    }

    @Override
    public void close() {
        Server.close(selector);
        Server.close(channel);
    }
}
