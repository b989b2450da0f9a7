package io.tidegate.socket;

import io.tidegate.socket.tls.KeyedTls;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SocketChannel;

/**
 * A plain TCP or Unix-domain stream. The dialling thread owns it until it is connected; then one thread may read while
 * another writes. It never blocks, so an interrupt does not close it.
 */
final class SocketWire implements Wire {
    /** A Unix-domain socket's buffer does not grow by itself, as TCP's does. The system may grant less. */
    private static final int UNIX_SEND_BUFFER = 1 << 20;

    private final SocketChannel channel;
    private final SocketAddress peer;
    private final Runnable onConnected;
    private volatile String localAddress = "";

    private SocketWire(SocketChannel channel, SocketAddress peer, Runnable onConnected) throws IOException {
        this.channel = channel;
        this.peer = peer;
        this.onConnected = onConnected;
        channel.configureBlocking(false);
        if (peer instanceof InetSocketAddress) {
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        } else {
            channel.setOption(StandardSocketOptions.SO_SNDBUF, UNIX_SEND_BUFFER);
        }
    }

    static SocketWire accepted(SocketChannel channel) throws IOException {
        SocketAddress local = channel.getLocalAddress();
        // The dialling end of a Unix-domain socket has no name, so both ends go by the path.
        SocketAddress peer = local instanceof InetSocketAddress ? channel.getRemoteAddress() : local;
        SocketWire wire = new SocketWire(channel, peer, () -> {});
        wire.localAddress = format(local);
        return wire;
    }

    /** Takes over the channel, and closes it if the dial fails at once. */
    static SocketWire dial(SocketChannel channel, SocketAddress peer, Runnable onConnected) throws IOException {
        try {
            SocketWire wire = new SocketWire(channel, peer, onConnected);
            if (peer instanceof InetSocketAddress) {
                // The port that the system picks for this end must not keep a listener from binding it.
                channel.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            }
            channel.connect(peer);
            wire.finishConnect();
            return wire;
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    @Override
    public SelectableChannel channel() {
        return channel;
    }

    @Override
    public boolean finishConnect() throws IOException {
        if (!channel.finishConnect()) {
            return false;
        }
        SocketAddress local = peer instanceof InetSocketAddress ? channel.getLocalAddress() : peer;
        if (peer instanceof InetSocketAddress && peer.equals(local)) {
            // With no listener, the system may pick the dialled port for this end too, and TCP then connects the
            // socket to itself. A reset frees the port at once.
            channel.setOption(StandardSocketOptions.SO_LINGER, 0);
            channel.close();
            throw new ConnectException("Connection refused");
        }
        localAddress = format(local);
        onConnected.run();
        return true;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        return channel.read(target);
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        return channel.write(source);
    }

    @Override
    public long write(ByteBuffer[] sources, int count) throws IOException {
        return channel.write(sources, 0, count);
    }

    @Override
    public boolean isExposed() {
        return peer instanceof InetSocketAddress tcp && !Hosts.isOwn(tcp.getAddress());
    }

    @Override
    public Wire encrypt(boolean dialler) throws IOException {
        return KeyedTls.encrypt(this, dialler);
    }

    @Override
    public String localAddress() {
        return localAddress;
    }

    @Override
    public String peerAddress() {
        return format(peer);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private static String format(SocketAddress address) {
        return address instanceof InetSocketAddress tcp ? TcpAddress.format(tcp) : UnixSockets.PREFIX + address;
    }
}
