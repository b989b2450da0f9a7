package io.tidegate.cli.stage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.stage.Wire.Entry;
import io.tidegate.cli.stage.Wire.Kind;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists the sender's paths depth first, holding only the folders above the current entry. One thread owns it. */
final class Walk implements AutoCloseable {
    /** A path to send, the name under which it arrives, the folder that really holds it, and its {@link Origin}. */
    record Root(Path path, Path name, Stat folder, long origin) {}

    /**
     * One step. A folder's end has no {@code stat}, and its size is the number of entries in it. What cannot be sent
     * has a {@code problem}, and a {@code stat} if it was skipped rather than unreadable.
     */
    record Found(Entry entry, Path path, @Nullable Stat stat, String problem) {}

    private static final class Level {
        final Path path;
        final String arrivesAs;
        final long origin;
        final DirectoryStream<Path> listing;
        Iterator<Path> names;
        long entries;

        @SuppressWarnings("StreamResourceLeak") // Closed by leave.
        Level(Path path, String arrivesAs, long origin) throws IOException {
            this.path = path;
            this.arrivesAs = arrivesAs;
            this.origin = origin;
            listing = Files.newDirectoryStream(path);
            names = listing.iterator();
        }
    }

    private final Iterator<Root> roots;
    private final Sources sources;
    private final ReceiverFolder receiverFolder;
    private final Deque<Level> levels = new ArrayDeque<>();
    private long excluded;

    Walk(Sources sources, ReceiverFolder receiverFolder) {
        this.roots = sources.roots().iterator();
        this.sources = sources;
        this.receiverFolder = receiverFolder;
    }

    /** Returns null at the end. */
    @Nullable
    Found next() {
        Found found = null;
        while (found == null) {
            Level level = levels.peek();
            if (level != null) {
                found = nextIn(level);
            } else if (roots.hasNext()) {
                found = visitRoot(roots.next());
            } else {
                break;
            }
        }
        return found;
    }

    /** Counts a folder as one, whatever it holds. */
    long excluded() {
        return excluded;
    }

    @Override
    public void close() {
        while (!levels.isEmpty()) {
            leave();
        }
    }

    private @Nullable Found visitRoot(Root root) {
        if (receiverFolder.is(root.folder())) {
            return omit(
                    root.path(), root.folder(), "it is already in the receiver's folder, and would be its own copy");
        }
        return visit(root.path(), Names.of(root.name()), "", root.origin());
    }

    private @Nullable Found nextIn(Level level) {
        try {
            if (level.names.hasNext()) {
                Path path = level.names.next();
                byte[] name = Names.of(path);
                Found found = visit(path, name, level.arrivesAs, Origin.below(level.origin, name));
                level.entries += found == null ? 0 : 1;
                return found;
            }
            leave();
            return new Found(Entry.mark(Kind.LEAVE, level.entries, level.origin), level.path, null, "");
        } catch (DirectoryIteratorException e) {
            level.names = Collections.emptyIterator();
            return omit(level.path, null, Messages.reason(requireNonNull(e.getCause())));
        }
    }

    private @Nullable Found visit(Path path, byte[] name, String folder, long origin) {
        String arrivesAs = folder + "/" + new String(name, ISO_8859_1);
        if (!sources.chosen().test(path)) {
            return null;
        }
        boolean asFile = sources.filters().excludes(arrivesAs, false);
        boolean asFolder = sources.filters().excludes(arrivesAs, true);
        try {
            // Something excluded may well vanish before it can be examined.
            Stat stat = asFile && asFolder ? null : asFile ? Stat.ifExists(path) : Stat.of(path);
            if (stat == null || (stat.isFolder() ? asFolder : asFile)) {
                excluded++;
                return null;
            }
            if (receiverFolder.is(stat)) {
                return omit(path, stat, "it is the receiver's folder, so removing the source would remove the copy");
            }
            if (new String(name, ISO_8859_1).startsWith(CheckedDeletion.ASIDE)) {
                return omit(path, stat, "--remove-source set it aside and did not finish; rename it, or delete it");
            }
            if (stat.isFolder()) {
                levels.push(new Level(path, arrivesAs, origin));
            } else if (!stat.isFile() && !stat.isLink()) {
                return omit(path, stat, "it is a pipe, a socket or a device; leave it out with --exclude");
            }
            var entry = new Entry(
                    stat.isFile() ? Kind.FILE : stat.isLink() ? Kind.LINK : Kind.ENTER,
                    name,
                    stat.isFile() ? stat.size() : 0,
                    stat.permissions(),
                    stat.modified().toInstant(),
                    origin,
                    stat.isLink() ? Names.bytes(Files.readSymbolicLink(path)) : new byte[0],
                    List.of());
            return new Found(entry, path, stat, "");
        } catch (IOException e) {
            return omit(path, null, Messages.reason(e));
        }
    }

    private void leave() {
        Level level = levels.pop();
        try {
            level.listing.close();
        } catch (IOException e) {
            Exit.report(new StageException("close", level.path, e));
        }
    }

    private static Found omit(Path path, @Nullable Stat stat, String problem) {
        return new Found(Entry.mark(Kind.OMITTED, 1, 0), path, stat, problem);
    }
}
