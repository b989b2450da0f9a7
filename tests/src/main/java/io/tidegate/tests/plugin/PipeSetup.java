package io.tidegate.tests.plugin;

import static java.util.Objects.requireNonNull;

import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.spi.Link;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.LinkSetup;
import io.tidegate.spi.UnavailableException;
import java.io.Closeable;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Opens a link's socket: the dialler binds one and offers its path, the listener connects, and the dialler accepts. It
 * belongs to whichever thread is negotiating.
 */
final class PipeSetup implements LinkSetup {
    private static final Key<Path> PATH = Key.path("path");

    private final BiFunction<SocketChannel, LinkHost, Link> newLink;
    /** What is needed only until the two ends have met, newest first. */
    private final Deque<Closeable> scaffolding = new ArrayDeque<>();

    private AttrList offer = AttrList.empty();
    private @Nullable ServerSocketChannel server;
    private @Nullable SocketChannel socket;

    PipeSetup(boolean dialler, BiFunction<SocketChannel, LinkHost, Link> newLink) throws UnavailableException {
        this.newLink = newLink;
        if (dialler) {
            try {
                bind();
            } catch (IOException e) {
                abandon();
                throw new UnavailableException("cannot make a socket in java.io.tmpdir: " + e.getMessage(), e);
            }
        }
    }

    private void bind() throws IOException {
        // Only its owner can enter a temporary folder, which keeps other users off the socket.
        Path folder = Files.createTempDirectory("tidegate-pipe");
        Path path = folder.resolve("socket");
        scaffolding.push(() -> Files.delete(folder));
        scaffolding.push(() -> Files.deleteIfExists(path));
        server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        scaffolding.push(server);
        server.bind(UnixDomainSocketAddress.of(path)).configureBlocking(false);
        offer = offer.with(PATH, path);
    }

    @Override
    public AttrList offer() {
        return offer;
    }

    @Override
    public void attach(AttrList peerOffer) throws UnavailableException {
        try {
            socket = server != null
                    ? server.accept()
                    : SocketChannel.open(UnixDomainSocketAddress.of(peerOffer.get(PATH)));
            if (socket == null) {
                throw new IOException("it did not connect");
            }
            socket.configureBlocking(false);
        } catch (IOException e) {
            throw new UnavailableException("the peer must be on this host, as this user: " + e.getMessage(), e);
        } finally {
            removeScaffolding();
        }
    }

    @Override
    public Link start(LinkHost host) {
        return newLink.apply(requireNonNull(socket), host);
    }

    @Override
    public void abandon() {
        if (socket != null) {
            scaffolding.push(socket);
        }
        removeScaffolding();
    }

    private void removeScaffolding() {
        while (!scaffolding.isEmpty()) {
            release(scaffolding.pop());
        }
    }

    static void release(Closeable resource) {
        try {
            resource.close();
        } catch (IOException e) {
            System.getLogger(PipeSetup.class.getName()).log(System.Logger.Level.WARNING, "cannot free a pipe", e);
        }
    }
}
