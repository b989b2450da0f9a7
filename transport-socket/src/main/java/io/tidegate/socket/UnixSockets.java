package io.tidegate.socket;

import io.tidegate.spi.Acceptor;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Listens and dials on {@code unix:PATH}, and looks after the socket's file. */
final class UnixSockets {
    static final String PREFIX = "unix:";

    /** What the JDK accepts on Linux. */
    private static final int LONGEST_PATH = 106;

    private static final int FILE_TYPE_MASK = 0xF000;
    private static final int FILE_TYPE_SOCKET = 0xC000;

    private UnixSockets() {}

    static boolean isUnix(String address) {
        return address.startsWith(PREFIX);
    }

    static Acceptor listen(String address) throws IOException {
        Path path = pathOf(address);
        removeIfStale(path);
        ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            server.bind(UnixDomainSocketAddress.of(path), SocketAcceptor.BACKLOG);
            Object identity = identityOf(path);
            return new SocketAcceptor(server, List.of(PREFIX + path), () -> removeIfSame(path, identity));
        } catch (IOException e) {
            server.close();
            throw new IOException(
                    "Cannot create the socket " + path + " (" + e.getMessage()
                            + "). Its folder must exist and be writable",
                    e);
        }
    }

    static Wire dial(String address) throws IOException {
        UnixDomainSocketAddress target = UnixDomainSocketAddress.of(pathOf(address));
        return SocketWire.dial(SocketChannel.open(StandardProtocolFamily.UNIX), target, () -> {});
    }

    /** The path is made absolute, because a peer has another working folder. */
    private static Path pathOf(String address) throws IOException {
        String text = address.substring(PREFIX.length());
        if (text.isEmpty()) {
            throw new IOException("'unix:' needs a path, as in unix:/tmp/app.sock");
        }
        Path path;
        try {
            path = Path.of(text).toAbsolutePath();
        } catch (InvalidPathException e) {
            throw new IOException("'" + address + "' does not hold a path: " + e.getReason(), e);
        }
        int bytes = path.toString().getBytes(StandardCharsets.UTF_8).length;
        if (bytes > LONGEST_PATH) {
            throw new IOException("The socket path " + path + " has " + bytes + " bytes, and the system allows "
                    + LONGEST_PATH + ". Choose a shorter one, for instance in /tmp");
        }
        return path;
    }

    private static void removeIfStale(Path path) throws IOException {
        if (!Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        if (!isSocket(path)) {
            throw new IOException(path + " exists and is not a socket. Remove it, or choose another path");
        }
        Object identity = identityOf(path);
        try (SocketChannel probe = SocketChannel.open(StandardProtocolFamily.UNIX)) {
            probe.configureBlocking(false);
            probe.connect(UnixDomainSocketAddress.of(path));
        } catch (ConnectException nobodyListens) {
            removeIfSame(path, identity);
            return;
        } catch (SocketException e) {
            throw new IOException(path + " may be in use (" + e.getMessage() + "). Choose another path", e);
        }
        throw new IOException("Something already listens on " + path + ". Stop it, or choose another path");
    }

    private static boolean isSocket(Path path) throws IOException {
        if (!path.getFileSystem().supportedFileAttributeViews().contains("unix")) {
            return attributesOf(path).isOther();
        }
        int mode = (Integer) Files.getAttribute(path, "unix:mode", LinkOption.NOFOLLOW_LINKS);
        return (mode & FILE_TYPE_MASK) == FILE_TYPE_SOCKET;
    }

    /** Spares the socket of a successor that has taken the path. */
    private static void removeIfSame(Path path, @Nullable Object identity) throws IOException {
        if (Objects.equals(identity, identityOf(path))) {
            Files.deleteIfExists(path);
        }
    }

    private static @Nullable Object identityOf(Path path) throws IOException {
        try {
            return attributesOf(path).fileKey();
        } catch (NoSuchFileException gone) {
            return null;
        }
    }

    private static BasicFileAttributes attributesOf(Path path) throws IOException {
        return Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    }
}
