package io.tidegate.fabric.shm;

import io.tidegate.fabric.shm.SharedName.Kind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Removes the files of processes that were killed: those whose owner holds no lock. Thread-safe. */
final class Sweep {
    /** Lock files held by a copy of this library in another class loader. Closing one would release its lock. */
    private static final Map<Path, FileChannel> LEFT_OPEN = new HashMap<>();

    private Sweep() {}

    static synchronized void run(Path folder) {
        try {
            // A live file's lock is older than the file and outlasts it, so only a later listing is sure to show it.
            List<SharedName> files = othersFiles(folder);
            Set<String> living = new HashSet<>();
            for (SharedName name : files.isEmpty() ? files : othersFiles(folder)) {
                if (name.kind() == Kind.LOCK && !removeIfUnlocked(folder.resolve(name.toString()))) {
                    living.add(name.owner());
                }
            }
            for (SharedName name : files) {
                if (name.kind() != Kind.LOCK && !living.contains(name.owner())) {
                    remove(folder.resolve(name.toString()));
                }
            }
        } catch (IOException | UncheckedIOException e) {
            skipped(folder, e);
        }
    }

    private static List<SharedName> othersFiles(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.flatMap(file -> SharedName.parse(file.getFileName().toString()).stream())
                    .filter(name -> !name.isOwn())
                    .toList();
        }
    }

    /** Returns whether the lock file is gone. One that cannot be opened is another user's, and counts as held. */
    private static boolean removeIfUnlocked(Path file) {
        if (LEFT_OPEN.containsKey(file)) {
            return false;
        }
        try {
            // Opening for both reading and writing does not wait, even if the name is a pipe's.
            FileChannel channel = FileChannel.open(
                    file, StandardOpenOption.READ, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
            try {
                if (channel.tryLock() == null) {
                    return false;
                }
                Files.deleteIfExists(file);
                return true;
            } catch (OverlappingFileLockException e) {
                LEFT_OPEN.put(file, channel);
                return false;
            } finally {
                if (!LEFT_OPEN.containsKey(file)) {
                    channel.close();
                }
            }
        } catch (NoSuchFileException e) {
            return true;
        } catch (IOException e) {
            skipped(file, e);
            return false;
        }
    }

    private static void remove(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            skipped(file, e);
        }
    }

    private static void skipped(Path path, Exception cause) {
        LoggerFactory.getLogger(Sweep.class).debug("Did not sweep {}: {}", path, cause.toString());
    }
}
