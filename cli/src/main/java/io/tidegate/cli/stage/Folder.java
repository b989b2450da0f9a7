package io.tidegate.cli.stage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;

import io.tidegate.cli.base.Exit;
import io.tidegate.cli.stage.Wire.Entry;
import io.tidegate.cli.stage.Wire.Kind;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A folder that one transfer is filling. It is finished, with its time, its bits and one sync, when the last thing in it
 * is. The transfer's thread enters it; any thread may release it.
 */
final class Folder {
    /** Owners do not travel, so the set-user-id bit must not either. */
    private static final int KEPT_BITS = 03777;

    final Path path;
    final long inode;
    final @Nullable Folder parent;

    /** Whether this transfer made it, so that it holds nothing to compare. */
    final boolean fresh;

    private final Destination destination;
    private final Entry entry;
    private final Map<String, List<Path>> partials;
    private final Set<Folder> children = ConcurrentHashMap.newKeySet();

    /** The unfinished files and folders in it, and one more until the sender has listed them all. */
    private final AtomicInteger unfinished = new AtomicInteger(1);

    /** The entries that the transfer holds in memory, in all of its folders. */
    private final AtomicInteger open;

    private Folder(Destination destination, @Nullable Folder parent, Path path, Entry entry, boolean fresh)
            throws IOException {
        this.destination = destination;
        this.parent = parent;
        this.path = path;
        this.entry = entry;
        this.fresh = fresh;
        open = parent == null ? new AtomicInteger() : parent.open;
        inode = Stat.of(path).inode();
        partials = fresh ? Map.of() : Partials.in(path);
    }

    static Folder root(Destination destination) {
        try {
            return new Folder(destination, null, destination.root, Entry.mark(Kind.ENTER), false);
        } catch (IOException e) {
            throw new StageException("read", destination.root, e);
        }
    }

    Folder enter(Entry child) {
        Path inner = path.resolve(Names.component(child.name()));
        try {
            Destination.checkNoLinks(path);
            boolean made = destination.enter(inner, child.mode() & KEPT_BITS);
            try {
                var folder = new Folder(destination, this, inner, child, made);
                children.add(folder);
                hold();
                return folder;
            } catch (IOException e) {
                destination.leave(inner, null, 0);
                throw e;
            }
        } catch (IOException e) {
            throw new StageException("make the folder", inner, e);
        }
    }

    List<Path> partials(String key) {
        return partials.getOrDefault(key, List.of());
    }

    int openEntries() {
        return open.get();
    }

    void hold() {
        unfinished.incrementAndGet();
        open.incrementAndGet();
    }

    /** Ends one {@link #hold}. It may sync, so it belongs on a sync thread. */
    void release() {
        open.decrementAndGet();
        listed();
    }

    /** Notes that no more entries will come. It may sync too. */
    void listed() {
        for (Folder folder = this; folder != null && folder.unfinished.decrementAndGet() == 0; folder = folder.parent) {
            folder.finish();
            open.decrementAndGet();
        }
    }

    /** Leaves the folders that a failed transfer has not finished, innermost first, once no sync is running. */
    void abandon() {
        var all = new ArrayList<>(children);
        for (int i = 0; i < all.size(); i++) {
            all.addAll(all.get(i).children);
        }
        Collections.reverse(all);
        for (Folder folder : all) {
            try {
                destination.leave(folder.path, null, 0);
            } catch (IOException e) {
                Exit.report(new StageException("restore the bits of", folder.path, e));
            }
        }
    }

    private void finish() {
        // Opened first, since its bits may forbid that.
        try (FileChannel channel = FileChannel.open(path, READ, NOFOLLOW_LINKS)) {
            if (parent != null) {
                parent.children.remove(this);
                destination.leave(path, entry.modified(), entry.mode() & KEPT_BITS);
            }
            channel.force(true);
        } catch (IOException e) {
            throw new StageException("finish the folder", path, e);
        }
    }
}
