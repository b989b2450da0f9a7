package io.tidegate.cli.stage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The names of partial files, and who may touch them. This is a stored format, described in
 * {@code docs/internals/stored-formats.md}: a change needs a new version in the name, and must still read this one.
 * Thread-safe.
 */
final class Partials {
    /** A smaller file is sent again rather than resumed, and so needs no lock. */
    static final long RESUMABLE_BYTES = 1 << 20;

    private static final String PREFIX = ".tidegate-1-";
    private static final Pattern NAME = Pattern.compile("\\.tidegate-1-([0-9a-f]+-[0-9a-f]{16})-([0-9a-f]{16})\\.part");

    private final Set<String> running = ConcurrentHashMap.newKeySet();

    /** Returns false if a transfer of that name is running. */
    boolean begin(String transfer) {
        return running.add(transfer);
    }

    void end(String transfer) {
        running.remove(transfer);
    }

    /** With the folder's inode in it, a partial file that was itself staged from elsewhere is an ordinary file. */
    static String key(long folderInode, long nameFingerprint) {
        return Long.toHexString(folderInode) + "-" + HexFormat.of().toHexDigits(nameFingerprint);
    }

    static String name(String key, String transfer) {
        return PREFIX + key + "-" + transfer + ".part";
    }

    /** Returns whether a name, given by its likeness, could be taken for that of a partial file of this folder. */
    static boolean isReserved(String likeness, long folderInode) {
        String start = PREFIX + Long.toHexString(folderInode) + "-";
        return likeness.regionMatches(true, 0, start, 0, start.length());
    }

    /** Lists the partial files in a folder, by key. */
    static Map<String, List<Path>> in(Path folder) throws IOException {
        var found = new HashMap<String, List<Path>>();
        try (DirectoryStream<Path> listing = Files.newDirectoryStream(folder)) {
            for (Path path : listing) {
                Matcher name = parse(path);
                if (name.matches()) {
                    found.computeIfAbsent(name.group(1), key -> new ArrayList<>())
                            .add(path);
                }
            }
        } catch (AccessDeniedException writeOnly) {
            return Map.of();
        } catch (DirectoryIteratorException e) {
            throw requireNonNull(e.getCause());
        }
        return found;
    }

    /** Renames the longest abandoned file to {@code target} and returns it locked, and removes the other ones. */
    synchronized @Nullable FileChannel adopt(List<Path> candidates, Path target) throws IOException {
        var sizes = new HashMap<Path, Long>();
        for (Path path : candidates) {
            Matcher name = parse(path);
            Stat stat = Stat.ifExists(path);
            if (name.matches() && !running.contains(name.group(2)) && stat != null && stat.isFile()) {
                sizes.put(path, stat.size());
            }
        }
        var longestFirst = new ArrayList<>(sizes.entrySet());
        longestFirst.sort(Collections.reverseOrder(Map.Entry.comparingByValue()));
        FileChannel adopted = null;
        for (Map.Entry<Path, Long> candidate : longestFirst) {
            Path path = candidate.getKey();
            // It has its final bits if its receiver died just before the rename.
            if (!Files.isWritable(path) || !Files.isReadable(path)) {
                Files.deleteIfExists(path);
                continue;
            }
            FileChannel file = FileChannel.open(path, READ, WRITE, NOFOLLOW_LINKS);
            try {
                if (!lock(file)) {
                    continue;
                }
                if (adopted == null && candidate.getValue() >= RESUMABLE_BYTES) {
                    Files.move(path, target, StandardCopyOption.ATOMIC_MOVE);
                    adopted = file;
                } else {
                    Files.deleteIfExists(path);
                }
            } finally {
                if (!file.equals(adopted)) {
                    file.close();
                }
            }
        }
        return adopted;
    }

    /** Keeps other receivers off a file until it is closed. Returns false if one of them has it. */
    static boolean lock(FileChannel file) {
        try {
            return file.tryLock() != null;
        } catch (IOException noLocksHere) {
            // Some cluster file systems are mounted without locks. One receiver alone needs none.
            return true;
        }
    }

    private static Matcher parse(Path path) {
        return NAME.matcher(String.valueOf(path.getFileName()));
    }
}
