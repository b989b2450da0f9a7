package io.tidegate.socket;

import io.tidegate.spi.Acceptor;
import io.tidegate.spi.Wire;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A bound TCP or Unix-domain socket. One thread at a time uses it. */
final class SocketAcceptor implements Acceptor {
    /** The ranks of a parallel job all dial at once. The system lowers this to its own limit. */
    static final int BACKLOG = 65_535;

    private final ServerSocketChannel server;
    private final List<String> addresses;
    private final Closeable file;

    /** Takes over the socket, and {@code file}, which removes whatever it left in the file system. */
    SocketAcceptor(ServerSocketChannel server, List<String> addresses, Closeable file) throws IOException {
        server.configureBlocking(false);
        this.server = server;
        this.addresses = addresses;
        this.file = file;
    }

    @Override
    public SelectableChannel channel() {
        return server;
    }

    @Override
    public @Nullable Wire accept() throws IOException {
        SocketChannel caller = server.accept();
        if (caller == null) {
            return null;
        }
        try {
            return SocketWire.accepted(caller);
        } catch (IOException hungUp) {
            // A connection that fails as it is accepted must not end the listener. If others wait, the channel stays
            // ready.
            caller.close();
            return null;
        }
    }

    @Override
    public List<String> addresses() {
        return addresses;
    }

    @Override
    public void close() throws IOException {
        if (server.isOpen()) {
            // The file goes first: while the socket is open, no successor can take it for stale.
            try (server) {
                file.close();
            }
        }
    }
}
