package io.tidegate.cli.stage;

import io.tidegate.cli.nativecalls.ReadLease;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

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

    private final Map<Long, String> typeByDevice = new HashMap<>();

    /** Throws if a file, or the files in a folder, may be open on another host. */
    void checkHosts(Path path, Stat stat) throws IOException {
        String type = typeByDevice.get(stat.device());
        if (type == null) {
            type = Files.getFileStore(path).type();
            typeByDevice.put(stat.device(), type);
        }
        if (!LOCAL.contains(type)) {
            throw new IOException(
                    "it is on a file system of type " + type + ", where another host may be writing unseen" + ADVICE);
        }
    }

    /** Returns a lease that tells of any writer on this host, or throws if some writer could not be told of. */
    ReadLease lease(Path file, Stat stat) throws IOException {
        checkHosts(file, stat);
        try {
            return ReadLease.on(Names.bytes(file));
        } catch (ReadLease.UnavailableException e) {
            throw new IOException(e.getMessage() + ", so a process may be writing unseen" + ADVICE, e);
        }
    }
}
