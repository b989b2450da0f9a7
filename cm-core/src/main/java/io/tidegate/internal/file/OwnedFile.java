package io.tidegate.internal.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A small file that says where a running listener is. It appears whole, no other listener can take it over, and it goes
 * when its owner closes it or the JVM ends. Thread-safe; it may block on a disk.
 */
public final class OwnedFile implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(OwnedFile.class);

    private final Path path;
    private final byte[] content;
    private final NameLock lock;
    private final Thread hook = new Thread(this::remove, "tidegate-contact-file");

    private OwnedFile(Path path, byte[] content, NameLock lock) {
        this.path = path;
        this.content = content;
        this.lock = lock;
    }

    /** Makes the folders and writes the file, in place of any whose owner has died. */
    public static OwnedFile write(Path file, String text) throws IOException {
        Path path = file.toAbsolutePath();
        Path folder = path.resolveSibling("");
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        var owned = new OwnedFile(path, text.getBytes(UTF_8), NameLock.take(path, "listener"));
        Path draft = path.resolveSibling(".tidegate-" + UUID.randomUUID() + ".tmp");
        try {
            Files.move(
                    Files.write(draft, owned.content, StandardOpenOption.CREATE_NEW),
                    path,
                    StandardCopyOption.ATOMIC_MOVE);
            Runtime.getRuntime().addShutdownHook(owned.hook);
        } catch (IllegalStateException e) {
            LOG.debug("The JVM is already stopping, so only closing removes {}", path);
        } catch (IOException e) {
            owned.lock.release();
            Files.deleteIfExists(draft);
            throw e;
        }
        return owned;
    }

    /** Deletes the file, unless someone has put something else in its place. */
    @Override
    public void close() {
        remove();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException e) {
            LOG.debug("The JVM is already stopping");
        }
    }

    private synchronized void remove() {
        try {
            if (Files.size(path) == content.length && Arrays.equals(Files.readAllBytes(path), content)) {
                Files.delete(path);
            }
        } catch (NoSuchFileException e) {
            LOG.debug("{} has gone already", path);
        } catch (IOException e) {
            LOG.warn("Cannot remove the contact file {}: {}", path, e.toString());
        }
        lock.release();
    }
}
