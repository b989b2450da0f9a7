package io.tidegate.cli.stage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;
import static java.util.Objects.requireNonNull;

import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.stage.Wire.Entry;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The receiver's folder, and what its transfers share there. Thread-safe. */
final class Destination {
    private static final int OWNER_ALL = 0700;
    private static final int SET_GROUP_ID = 02000;

    /** Owners do not travel, so the set-user-id bit must not either. */
    private static final int KEPT_BITS = 03777;

    /** Syncs that wait together share one commit of the file system's journal. */
    private static final int SYNC_THREADS = 32;

    private static final class Use {
        int transfers;

        @Nullable
        Instant modified;

        int mode;
    }

    final Path root;
    final Partials partials = new Partials();
    final Provenance provenance = new Provenance();
    final Executor syncs = Executors.newFixedThreadPool(SYNC_THREADS, task -> {
        var thread = new Thread(task, "tidegate-stage-sync");
        thread.setDaemon(true);
        return thread;
    });

    /** Bounds the files that are open while they wait for their sync, however many senders there are. */
    final Semaphore syncRoom = new Semaphore(8 * SYNC_THREADS, true);

    private final List<Object> pathLocks =
            Stream.generate(Object::new).limit(2 * SYNC_THREADS).toList();
    private final Map<Path, Use> uses = new HashMap<>();

    /** Creates the folder if need be, durably. */
    Destination(Path folder) {
        try {
            create(folder.toAbsolutePath());
            root = folder.toRealPath();
        } catch (IOException e) {
            throw new InputException("cannot create " + Names.show(folder) + ": " + Messages.reason(e));
        }
        if (!Files.isDirectory(root) || !Files.isWritable(root)) {
            throw new InputException(Names.show(folder) + " is not a folder that this user may write to");
        }
    }

    /** Returns the lock under which a name is given to another file, or its file another time and bits. */
    Object lockOf(byte[] name) {
        return pathLocks.get(Math.floorMod(NameClashes.likeness(name).hashCode(), pathLocks.size()));
    }

    /** Makes a folder ready for writing until {@link #leave}, and returns whether it is new. */
    synchronized boolean enter(Path folder, Entry entry, Transfer transfer) throws IOException {
        boolean made;
        synchronized (lockOf(entry.name())) {
            Stat there = Stat.ifExists(folder);
            made = there == null || !there.isFolder();
            if (there != null && made) {
                transfer.replacements().remove(folder, there, entry);
            }
            if (made) {
                // With no chmod, which would clear a set-group-id bit that it inherits.
                Files.createDirectory(
                        folder, PosixFilePermissions.asFileAttribute(permissions(entry.mode() | OWNER_ALL)));
            }
        }
        Stat found = Stat.of(folder);
        Use use = uses.computeIfAbsent(folder, key -> new Use());
        use.transfers++;
        if (found.isFolder() && (found.mode() & OWNER_ALL) != OWNER_ALL) {
            // By its path, since it may not be open to reading. No sender can put a link in a folder's place.
            transfer.notices().attempt("add the owner's permission bits to", folder, () -> {
                Files.setAttribute(folder, "unix:mode", found.permissions() | OWNER_ALL);
                use.modified = found.modified().toInstant();
                use.mode = found.permissions();
            });
        }
        return made;
    }

    /** Notes a folder's time and bits, if it is finished and has some. The last transfer to leave sets them. */
    synchronized void leave(Path folder, @Nullable Entry finished, Metadata metadata) throws IOException {
        Use use = requireNonNull(uses.get(folder));
        if (finished != null) {
            use.modified = finished.modified();
            use.mode = finished.mode() & KEPT_BITS;
        }
        if (--use.transfers == 0) {
            uses.remove(folder);
            if (use.modified != null) {
                checkNoLinks(folder);
                Stat found = metadata.setTime(folder, folder, use.modified);
                // That bit hands the receiver's group on to what is made in the folder.
                int mode = use.mode | (found.mode() & SET_GROUP_ID);
                if (mode != found.permissions()) {
                    metadata.setBits(folder, folder, mode);
                }
            }
        }
    }

    private static Set<PosixFilePermission> permissions(int mode) {
        var letters = new StringBuilder();
        for (int i = 0; i < 9; i++) {
            letters.append((mode & (0400 >> i)) == 0 ? '-' : "rwx".charAt(i % 3));
        }
        return PosixFilePermissions.fromString(letters.toString());
    }

    /** Hours may pass between entering a folder and its window, in which a link could take its place. */
    static void checkNoLinks(Path folder) throws IOException {
        if (!folder.toRealPath().equals(folder)) {
            throw new IOException("a symbolic link has taken the place of a folder, and is not followed");
        }
    }

    /** Returns null for a folder that may be written to but not read. */
    static @Nullable FileChannel openToSync(Path folder, Notices notices) throws IOException {
        try {
            return FileChannel.open(folder, READ, NOFOLLOW_LINKS);
        } catch (AccessDeniedException e) {
            notices.cannot("sync the folder", folder, Messages.reason(e));
            return null;
        }
    }

    /** Some file systems have no such step for a folder. Any other failure may have lost names, and is thrown. */
    static void sync(@Nullable FileChannel channel, Path folder, Notices notices) throws IOException {
        try {
            if (channel != null) {
                channel.force(true);
            }
        } catch (IOException e) {
            if (!Metadata.isUnsupported(e)) {
                throw e;
            }
            notices.cannot("sync the folder", folder, Messages.reason(e));
        }
    }

    private static void create(Path folder) throws IOException {
        Path parent = folder.getParent();
        if (parent != null && !Files.exists(folder)) {
            create(parent);
            Files.createDirectories(folder);
            var notices = new Notices("", false);
            try (FileChannel channel = openToSync(parent.toRealPath(), notices)) {
                sync(channel, parent, notices);
            }
        }
    }
}
