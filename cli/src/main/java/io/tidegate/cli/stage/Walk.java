package io.tidegate.cli.stage;

import static java.util.Objects.requireNonNull;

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
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Lists the sender's paths depth first, holding only the folders above the current entry. One thread owns it. */
final class Walk implements AutoCloseable {
    /** A path to send, and the name under which it arrives. */
    record Root(Path path, Path name) {}

    /** A file, or the start of a folder; or with no {@code stat}, a folder's end or something unreadable. */
    record Found(Entry entry, Path path, @Nullable Stat stat) {}

    private record Level(Path path, DirectoryStream<Path> listing, Iterator<Path> names) {}

    private final Iterator<Root> roots;
    private final BiConsumer<Path, Stat> skipped;
    private final BiConsumer<Path, IOException> unreadable;
    private final Deque<Level> levels = new ArrayDeque<>();

    Walk(List<Root> roots, BiConsumer<Path, Stat> skipped, BiConsumer<Path, IOException> unreadable) {
        this.roots = roots.iterator();
        this.skipped = skipped;
        this.unreadable = unreadable;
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
                Root root = roots.next();
                found = visit(root.path(), root.name());
            } else {
                break;
            }
        }
        return found;
    }

    @Override
    public void close() {
        while (!levels.isEmpty()) {
            leave();
        }
    }

    private @Nullable Found nextIn(Level level) {
        try {
            if (level.names().hasNext()) {
                Path path = level.names().next();
                return visit(path, path);
            }
            leave();
            return new Found(Entry.mark(Kind.LEAVE), level.path(), null);
        } catch (DirectoryIteratorException e) {
            levels.pop();
            levels.push(new Level(level.path(), level.listing(), Collections.emptyIterator()));
            return omit(level.path(), requireNonNull(e.getCause()));
        }
    }

    private @Nullable Found visit(Path path, Path name) {
        try {
            Stat stat = Stat.of(path);
            if (stat.isFolder()) {
                enter(path);
            } else if (!stat.isFile()) {
                skipped.accept(path, stat);
                return null;
            }
            Kind kind = stat.isFile() ? Kind.FILE : Kind.ENTER;
            long size = stat.isFile() ? stat.size() : 0;
            return new Found(
                    new Entry(
                            kind,
                            Names.of(name),
                            size,
                            stat.permissions(),
                            stat.modified().toInstant()),
                    path,
                    stat);
        } catch (IOException e) {
            return omit(path, e);
        }
    }

    @SuppressWarnings("StreamResourceLeak") // Closed by leave.
    private void enter(Path folder) throws IOException {
        DirectoryStream<Path> listing = Files.newDirectoryStream(folder);
        levels.push(new Level(folder, listing, listing.iterator()));
    }

    private void leave() {
        Level level = levels.pop();
        try {
            level.listing().close();
        } catch (IOException e) {
            unreadable.accept(level.path(), e);
        }
    }

    private Found omit(Path path, IOException cause) {
        unreadable.accept(path, cause);
        return new Found(Entry.mark(Kind.OMITTED), path, null);
    }
}
