package io.tidegate.cli.stage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * Says where an entry comes from, in 64 bits: a digest of the sender's host name and the entry's real path. Receivers
 * store it, so the way to compute it must not change.
 */
final class Origin {
    private Origin() {}

    /** Takes an absolute path with no link above its last component. */
    static long of(Path path) throws IOException {
        Path parent = path.getParent();
        return parent == null ? below(0, hostName().getBytes(UTF_8)) : below(of(parent), Names.of(path));
    }

    static long below(long folder, byte[] name) {
        UUID digest = UUID.nameUUIDFromBytes(ByteBuffer.allocate(Long.BYTES + name.length)
                .putLong(folder)
                .put(name)
                .array());
        return digest.getMostSignificantBits() ^ digest.getLeastSignificantBits();
    }

    private static String hostName() throws IOException {
        // The library's way asks a name server, which may be slow or not know this host.
        Path linux = Path.of("/proc/sys/kernel/hostname");
        return Files.isReadable(linux)
                ? String.join("", Files.readAllLines(linux, ISO_8859_1))
                : InetAddress.getLocalHost().getHostName();
    }
}
