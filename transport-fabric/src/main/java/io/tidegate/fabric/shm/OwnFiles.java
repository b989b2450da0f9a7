package io.tidegate.fabric.shm;

import io.tidegate.fabric.shm.SharedName.Kind;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The files that this process has in shared folders, which go when it exits. While it has any in a folder, it holds a
 * lock there that tells the {@link Sweep} that it lives. The lock is on a file of its own, as a process loses a lock
 * when it closes any descriptor of that file, and managers in one process open each other's rings. Thread-safe.
 */
final class OwnFiles {
    private static final FileAttribute<?> PRIVATE =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));
    private static final int LOCK_ATTEMPTS = 8;
    private static final Map<Path, Holding> HOLDINGS = new HashMap<>();
    private static final ShutdownHook HOOK = new ShutdownHook("tidegate-shm-cleanup", OwnFiles::removeAll);
    private static boolean exiting;

    private record Holding(Path lockFile, FileChannel lock, Set<Path> files) {}

    private OwnFiles() {}

    /** Makes an empty file that only this user can open. */
    static synchronized void create(Path folder, SharedName name) throws IOException {
        if (exiting || !HOOK.register()) {
            throw new IOException("this process is exiting");
        }
        Holding holding = HOLDINGS.get(folder);
        if (holding == null) {
            try {
                holding = lock(folder);
                HOLDINGS.put(folder, holding);
            } finally {
                unhookIfIdle();
            }
        }
        try {
            holding.files().add(Files.createFile(folder.resolve(name.toString()), PRIVATE));
        } finally {
            unlockIfEmpty(folder, holding);
        }
    }

    /** Unlinks a file, unless that has been done. Its mappings stay valid. */
    static synchronized void remove(Path folder, SharedName name) {
        Holding holding = HOLDINGS.get(folder);
        Path file = folder.resolve(name.toString());
        if (holding != null && holding.files().remove(file)) {
            delete(file);
            unlockIfEmpty(folder, holding);
        }
    }

    private static void unhookIfIdle() {
        if (HOLDINGS.isEmpty()) {
            HOOK.unregister();
        }
    }

    private static synchronized void removeAll() {
        exiting = true;
        for (Holding holding : HOLDINGS.values()) {
            holding.files().forEach(OwnFiles::delete);
            unlock(holding);
        }
        HOLDINGS.clear();
    }

    private static Holding lock(Path folder) throws IOException {
        for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
            Holding holding = tryLock(folder.resolve(SharedName.next(Kind.LOCK).toString()));
            if (holding != null) {
                return holding;
            }
        }
        throw new IOException("no new file there could be locked");
    }

    /** Returns null if a sweep took the file between its creation and its locking. */
    private static @Nullable Holding tryLock(Path file) throws IOException {
        FileChannel channel =
                FileChannel.open(file, Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE), PRIVATE);
        Holding holding = new Holding(file, channel, new HashSet<>());
        boolean held = false;
        try {
            // Unlike lock(), this does not close the channel when the thread is interrupted.
            held = channel.tryLock() != null && Files.exists(file);
            return held ? holding : null;
        } catch (OverlappingFileLockException e) {
            return null;
        } finally {
            if (!held) {
                unlock(holding);
            }
        }
    }

    private static void unlockIfEmpty(Path folder, Holding holding) {
        if (holding.files().isEmpty()) {
            HOLDINGS.remove(folder);
            unlock(holding);
            unhookIfIdle();
        }
    }

    private static void unlock(Holding holding) {
        delete(holding.lockFile());
        try {
            holding.lock().close();
        } catch (IOException e) {
            LoggerFactory.getLogger(OwnFiles.class).warn("Could not close {}: {}", holding.lockFile(), e.toString());
        }
    }

    private static void delete(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            LoggerFactory.getLogger(OwnFiles.class).warn("Could not remove {}: {}", file, e.toString());
        }
    }
}
