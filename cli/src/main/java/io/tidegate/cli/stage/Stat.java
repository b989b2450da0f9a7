package io.tidegate.cli.stage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the file system says of a name, with no link followed. A file whose {@code Stat} is equal has not changed. */
record Stat(int mode, long size, long inode, FileTime modified, FileTime changed) {
    private static final int TYPE = 0170000;

    static Stat of(Path path) throws IOException {
        Map<String, Object> all =
                Files.readAttributes(path, "unix:mode,size,ino,lastModifiedTime,ctime", NOFOLLOW_LINKS);
        return new Stat(
                (Integer) requireNonNull(all.get("mode")),
                (Long) requireNonNull(all.get("size")),
                (Long) requireNonNull(all.get("ino")),
                (FileTime) requireNonNull(all.get("lastModifiedTime")),
                (FileTime) requireNonNull(all.get("ctime")));
    }

    static @Nullable Stat ifExists(Path path) throws IOException {
        try {
            return of(path);
        } catch (NoSuchFileException absent) {
            return null;
        }
    }

    static void setMode(Path path, int mode) throws IOException {
        Files.setAttribute(path, "unix:mode", mode & 07777);
    }

    /** Sets the time first, since that opens the file, which the mode may forbid. */
    static void set(Path path, Instant modified, int mode) throws IOException {
        // Java turns a time before 1970 into 1970 if it has a fraction.
        Instant time = modified.getEpochSecond() < 0 ? Instant.ofEpochSecond(modified.getEpochSecond()) : modified;
        Files.setLastModifiedTime(path, FileTime.from(time));
        setMode(path, mode);
    }

    boolean isFile() {
        return (mode & TYPE) == 0100000;
    }

    boolean isFolder() {
        return (mode & TYPE) == 0040000;
    }

    boolean isLink() {
        return (mode & TYPE) == 0120000;
    }

    int permissions() {
        return mode & 07777;
    }
}
