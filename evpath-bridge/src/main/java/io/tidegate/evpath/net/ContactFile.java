package io.tidegate.evpath.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.TidegateException;
import io.tidegate.attr.AttrException;
import io.tidegate.evpath.wire.Contacts;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;

/** A file that holds one {@code stone:contact} line, until it is removed or the JVM ends. Thread-safe. */
final class ContactFile {
    private static final int LIMIT = 4096;

    private final Path path;
    private final String line;
    private final Thread hook = new Thread(this::deleteIfOurs, "tidegate-evpath-contact");

    /** Writes it in one step, so that no reader finds half. */
    ContactFile(Path file, String line) {
        this.path = file.toAbsolutePath();
        this.line = line;
        Path draft = path.resolveSibling(".tidegate-" + UUID.randomUUID() + ".tmp");
        try {
            if (Files.exists(path) && !holdsContactOrNothing()) {
                throw new AttrException("the contact file " + path + " exists, and holds something else; name another");
            }
            if (!Files.isDirectory(path.resolveSibling(""))) {
                Files.createDirectories(path.resolveSibling(""));
            }
            try {
                Files.move(Files.writeString(draft, line + "\n"), path, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            throw new TidegateException("cannot write the contact file " + path + ": " + e, e);
        }
        try {
            Runtime.getRuntime().addShutdownHook(hook);
        } catch (IllegalStateException stopping) {
            deleteIfOurs(); // nothing else would, and nobody is left to answer a sender
        }
    }

    /** Returns the first line. */
    static String read(Path path) throws IOException {
        if (!Files.isRegularFile(path)) {
            throw new IOException(
                    Files.exists(path)
                            ? "it is not a regular file"
                            : "it is neither a stone:contact line nor a file that exists");
        }
        try (InputStream in = Files.newInputStream(path)) {
            return new String(in.readNBytes(LIMIT), UTF_8)
                    .replace("\uFEFF", "")
                    .strip()
                    .lines()
                    .findFirst()
                    .orElse("");
        }
    }

    void remove() {
        deleteIfOurs();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException e) {
            Server.LOG.debug("The JVM is already stopping");
        }
    }

    private boolean holdsContactOrNothing() throws IOException {
        String held = read(path);
        try {
            return held.isEmpty() || Contacts.parse(held).has(Contacts.PORT);
        } catch (AttrException e) {
            return false;
        }
    }

    private void deleteIfOurs() {
        try {
            if (read(path).equals(line)) {
                Files.delete(path);
            }
        } catch (IOException e) {
            Server.LOG.debug("The contact file {} was not removed", path, e);
        }
    }
}
