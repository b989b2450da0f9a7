package io.tidegate.cli.stage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the file system says of a name, with no link followed. A file whose {@code Stat} is equal has not changed. */
record Stat(int mode, long size, long device, long inode, int links, FileTime modified, FileTime changed) {
    private static final int TYPE = 0170000;

    /** Tells files apart, by whatever name they are reached. */
    record Id(long device, long inode) {}

    static Stat of(Path path) throws IOException {
        Map<String, Object> all =
                Files.readAttributes(path, "unix:mode,size,dev,ino,nlink,lastModifiedTime,ctime", NOFOLLOW_LINKS);
        return new Stat(
                (Integer) requireNonNull(all.get("mode")),
                (Long) requireNonNull(all.get("size")),
                (Long) requireNonNull(all.get("dev")),
                (Long) requireNonNull(all.get("ino")),
                (Integer) requireNonNull(all.get("nlink")),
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

    Id id() {
        return new Id(device, inode);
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
