package io.tidegate.internal.file;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A process's claim to a file's name, which the system ends if the process dies. Thread-safe.
 *
 * <p>The lock is on a hidden file beside it, as a process loses a lock when it closes any descriptor of the locked file,
 * and its own diallers read the real one.
 */
public final class NameLock {
    private static final int ATTEMPTS = 16;

    /**
     * For the same reason, this process must not so much as open a file that it has locked. Its claims are system
     * properties, which copies of this class in other class loaders see too.
     */
    private static final String HELD = "io.tidegate.locked:";

    private final Path path;
    private final String owner;
    private @Nullable FileChannel channel;
    private boolean released;

    private NameLock(Path path, String owner) {
        this.path = path;
        this.owner = owner;
    }

    public static NameLock take(Path file, String owner) throws IOException {
        var lock =
                new NameLock(file.resolveSibling("").toRealPath().resolve("." + file.getFileName() + ".lock"), owner);
        if (System.getProperties().putIfAbsent(HELD + lock.path, "") != null) {
            throw lock.inUse();
        }
        try {
            lock.acquire();
            return lock;
        } catch (IOException | RuntimeException e) {
            lock.release();
            throw e;
        }
    }

    public synchronized void release() {
        if (released) {
            return;
        }
        released = true;
        try (FileChannel locked = channel) {
            if (locked != null) {
                Files.deleteIfExists(path);
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(NameLock.class).warn("Cannot remove {}: {}", path, e.toString());
        }
        System.clearProperty(HELD + path);
    }

    private synchronized void acquire() throws IOException {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Object before = identity();
            FileChannel opened;
            try {
                opened = FileChannel.open(
                        path,
                        StandardOpenOption.CREATE,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        LinkOption.NOFOLLOW_LINKS);
            } catch (AccessDeniedException e) {
                if (before == null) {
                    throw e;
                }
                removeAbandoned(before);
                continue;
            }
            try {
                if (isLockedByAnother(opened)) {
                    throw inUse();
                }
                // An owner removes the file before it lets go, so a lock on one that has since gone means nothing.
                if (before != null && before.equals(identity())) {
                    channel = opened;
                    return;
                }
            } finally {
                if (channel == null) {
                    opened.close();
                }
            }
        }
        throw inUse();
    }

    /** Another user's file cannot be locked for writing, but a lock for reading tells whether its owner lives. */
    private void removeAbandoned(Object found) throws IOException {
        try (FileChannel foreign = FileChannel.open(path, StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS)) {
            if (foreign.tryLock(0, Long.MAX_VALUE, true) == null) {
                throw inUse();
            }
            if (found.equals(identity())) {
                Files.delete(path);
            }
        } catch (NoSuchFileException removedMeanwhile) {
            // The next attempt makes a new one.
        }
    }

    private boolean isLockedByAnother(FileChannel opened) {
        try {
            return opened.tryLock() == null;
        } catch (OverlappingFileLockException e) {
            return true;
        } catch (IOException e) {
            LoggerFactory.getLogger(NameLock.class)
                    .warn(
                            "{} cannot be locked ({}), so nothing keeps a second {} off that name",
                            path,
                            e.getMessage(),
                            owner);
            return false;
        }
    }

    private @Nullable Object identity() throws IOException {
        try {
            return Objects.requireNonNullElse(
                    Files.readAttributes(path, BasicFileAttributes.class).fileKey(), path);
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    private IOException inUse() {
        return new IOException("it belongs to a " + owner + " that is still running, which must end first");
    }
}
