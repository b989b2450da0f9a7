package io.tidegate.internal.channel.receive;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Lists the contact files of a folder. It blocks on the disk, so it is not for the loop. */
final class ContactListing {
    static final String SUFFIX = ".contact";

    /** What tells one listener's file from its successor's. */
    record Version(Instant written, long size, @Nullable Object identity) {}

    private ContactListing() {}

    /** A folder that is not there yet has none. */
    static Map<Path, Version> of(Path folder) throws IOException {
        Map<Path, Version> found = new TreeMap<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "[!.]*" + SUFFIX)) {
            for (Path file : files) {
                add(file, found);
            }
        } catch (NoSuchFileException notYet) {
            return Map.of();
        }
        return found;
    }

    private static void add(Path file, Map<Path, Version> found) throws IOException {
        try {
            BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
            found.put(file, new Version(now.lastModifiedTime().toInstant(), now.size(), now.fileKey()));
        } catch (NoSuchFileException justRemoved) {
            // Its listener has closed.
        }
    }
}
