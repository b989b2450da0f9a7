package io.tidegate.cli.stage;

import io.tidegate.cli.nativecalls.ReadLease;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Guards against the writers that {@link OpenFiles} does not show. It belongs to one thread. */
final class HiddenWriters {
    private static final String ADVICE = "; once no job writes such files, or those are excluded, add --assume-closed";

    /** The file systems that no other host mounts directly. */
    private static final Set<String> LOCAL = Set.of(
            "bcachefs",
            "btrfs",
            "exfat",
            "ext2",
            "ext3",
            "ext4",
            "f2fs",
            "jfs",
            "ntfs3",
            "overlay",
            "ramfs",
            "tmpfs",
            "vfat",
            "xfs",
            "zfs");

    private final boolean assumesClosed;
    private final Map<Long, String> typeByDevice = new HashMap<>();

    /** @param assumesClosed whether the user vouches for the files of which the kernel cannot tell */
    HiddenWriters(boolean assumesClosed) {
        this.assumesClosed = assumesClosed;
    }

    /** Throws if a file, or the files in a folder, may be open on another host. */
    void checkHosts(Path path, Stat stat) throws IOException {
        if (!assumesClosed && !LOCAL.contains(typeOf(path, stat))) {
            throw new IOException("it is on a file system of type " + typeOf(path, stat)
                    + ", where another host may be writing unseen" + ADVICE);
        }
    }

    /** Returns a lease that tells of any writer. Where there is none to be had, it throws, or returns null if the user vouches. */
    @Nullable
    ReadLease lease(Path file, Stat stat) throws IOException {
        checkHosts(file, stat);
        try {
            return LOCAL.contains(typeOf(file, stat)) ? ReadLease.on(Names.bytes(file)) : null;
        } catch (ReadLease.UnavailableException e) {
            if (assumesClosed) {
                return null;
            }
            throw new IOException(e.getMessage() + ", so a process may be writing unseen" + ADVICE, e);
        }
    }

    private String typeOf(Path path, Stat stat) throws IOException {
        String type = typeByDevice.get(stat.device());
        if (type == null) {
            type = Files.getFileStore(path).type();
            typeByDevice.put(stat.device(), type);
        }
        return type;
    }
}
