package io.tidegate.evpath.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.TidegateException;
import io.tidegate.attr.AttrException;
import io.tidegate.evpath.wire.Contacts;
import io.tidegate.internal.file.OwnedFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file that holds one {@code stone:contact} line. Thread-safe. */
final class ContactFile {
    private static final int LIMIT = 4096;

    private ContactFile() {}

    /** Writes it, to stay until it is closed or the JVM ends. */
    static OwnedFile write(Path file, String line) {
        Path path = file.toAbsolutePath();
        try {
            if (Files.exists(path) && !holdsContactOrNothing(path)) {
                throw new AttrException("the contact file " + path + " exists, and holds something else; name another");
            }
            return OwnedFile.write(path, line + "\n");
        } catch (IOException e) {
            throw new TidegateException("cannot write the contact file " + path + ": " + e, e);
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

    private static boolean holdsContactOrNothing(Path path) throws IOException {
        String held = read(path);
        try {
            return held.isEmpty() || Contacts.parse(held).has(Contacts.PORT);
        } catch (AttrException e) {
            return false;
        }
    }
}
