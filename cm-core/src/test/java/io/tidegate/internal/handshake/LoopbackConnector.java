package io.tidegate.internal.handshake;

import io.tidegate.attr.AttrList;
import io.tidegate.spi.Acceptor;
import io.tidegate.spi.Connector;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** TCP on 127.0.0.1, whatever host an address names. The host {@code dead} always refuses. */
final class LoopbackConnector implements Connector {
    final Queue<SocketChannel> channels = new ConcurrentLinkedQueue<>();

    long openChannels() {
        return channels.stream().filter(SocketChannel::isOpen).count();
    }

    static InetSocketAddress socketAddress(String address) {
        int port = address.isEmpty() ? 0 : Integer.parseInt(address.substring(address.indexOf(':') + 1));
        return new InetSocketAddress("127.0.0.1", port);
    }

    static String text(SocketAddress address) {
        return "127.0.0.1:" + ((InetSocketAddress) address).getPort();
    }

    @Override
    public String name() {
        return "loopback";
    }

    @Override
    public int priority() {
        return 0;
    }

    @Override
    public boolean handles(String address) {
        return !address.startsWith("unix:");
    }

    @Override
    public boolean isHostOnly(String address) {
        return address.startsWith("127.") || address.startsWith("dead:");
    }

    @Override
    public Acceptor listen(String address, AttrList settings) throws IOException {
        ServerSocketChannel server = ServerSocketChannel.open();
        try {
            server.bind(socketAddress(address), 1024).configureBlocking(false);
        } catch (IOException e) {
            server.close();
            throw e;
        }
        return new Server(server, List.of(text(server.getLocalAddress())), channels);
    }

    @Override
    public Wire dial(String address, AttrList settings) throws IOException {
        if (address.startsWith("dead:")) {
            throw new IOException("Connection refused");
        }
        SocketChannel channel = SocketChannel.open();
        channels.add(channel);
        channel.configureBlocking(false);
        channel.connect(socketAddress(address));
        return new Socket(channel);
    }

    private record Server(ServerSocketChannel channel, List<String> addresses, Queue<SocketChannel> accepted)
            implements Acceptor {
        @Override
        public Wire accept() throws IOException {
            SocketChannel caller = channel.accept();
            if (caller == null) {
                return null;
            }
            accepted.add(caller);
            caller.configureBlocking(false);
            return new Socket(caller);
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }

    private record Socket(SocketChannel channel) implements Wire {
        @Override
        public boolean finishConnect() throws IOException {
            return channel.finishConnect();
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
        public String localAddress() {
            return text(channel.socket().getLocalSocketAddress());
        }

        @Override
        public String peerAddress() {
            return text(channel.socket().getRemoteSocketAddress());
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }
}
