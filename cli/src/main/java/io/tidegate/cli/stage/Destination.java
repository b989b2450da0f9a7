package io.tidegate.cli.stage;

import static java.nio.file.StandardOpenOption.READ;
import static java.util.Objects.requireNonNull;

import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.Messages;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The receiver's folder, and what its transfers share there. Thread-safe. */
final class Destination {
    private static final int OWNER_ALL = 0700;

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

    /** Returns the lock under which a file is replaced, or given another time and bits. */
    Object lockOf(Path file) {
        return pathLocks.get(Math.floorMod(file.hashCode(), pathLocks.size()));
    }

    /** Makes a folder ready for writing until {@link #leave}, and returns whether it is new. */
    synchronized boolean enter(Path folder, int mode) throws IOException {
        Stat found = Stat.ifExists(folder);
        Use use = uses.getOrDefault(folder, new Use());
        if (found == null) {
            Files.createDirectory(folder);
            Stat.setMode(folder, mode | OWNER_ALL);
        } else if (!found.isFolder()) {
            throw new IOException(
                    found.isLink() ? "a symbolic link has that name, and is not followed" : "a file has that name");
        } else if ((found.mode() & OWNER_ALL) != OWNER_ALL) {
            Stat.setMode(folder, found.mode() | OWNER_ALL);
            use.modified = found.modified().toInstant();
            use.mode = found.mode();
        }
        use.transfers++;
        uses.put(folder, use);
        return found == null;
    }

    /** Notes a folder's time and bits, unless the transfer failed. The last transfer to leave sets them. */
    synchronized void leave(Path folder, @Nullable Instant modified, int mode) throws IOException {
        Use use = requireNonNull(uses.get(folder));
        if (modified != null) {
            use.modified = modified;
            use.mode = mode;
        }
        if (--use.transfers == 0) {
            uses.remove(folder);
            if (use.modified != null) {
                checkNoLinks(folder);
                Stat.set(folder, use.modified, use.mode);
            }
        }
    }

    /** Hours may pass between entering a folder and its window, in which a link could take its place. */
    static void checkNoLinks(Path folder) throws IOException {
        if (!folder.toRealPath().equals(folder)) {
            throw new IOException("a symbolic link has taken the place of a folder, and is not followed");
        }
    }

    static void sync(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder, READ)) {
            channel.force(true);
        }
    }

    private static void create(Path folder) throws IOException {
        Path parent = folder.getParent();
        if (parent != null && !Files.exists(folder)) {
            create(parent);
            Files.createDirectories(folder);
            sync(parent);
        }
    }
}
