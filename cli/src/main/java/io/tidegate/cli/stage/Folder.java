package io.tidegate.cli.stage;

import io.tidegate.cli.base.Exit;
import io.tidegate.cli.stage.Wire.Entry;
import io.tidegate.cli.stage.Wire.Kind;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Instant;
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
    final Path path;
    final long inode;
    final @Nullable Folder parent;

    /** Whether this transfer made it, so that it holds nothing to compare. */
    final boolean fresh;

    private final Transfer transfer;

    /** Null for the receiver's folder and those of {@code --into}, which keep their own time and bits. */
    private final @Nullable Entry entry;

    private final NameClashes names;
    private final Map<String, List<Path>> partials;
    private final Set<Folder> children = ConcurrentHashMap.newKeySet();

    /** The unfinished files and folders in it, and one more until the sender has listed them all. */
    private final AtomicInteger unfinished = new AtomicInteger(1);

    /** The entries that the transfer holds in memory, in all of its folders. */
    private final AtomicInteger open;

    private Folder(Transfer transfer, @Nullable Folder parent, Path path, @Nullable Entry entry, boolean fresh)
            throws IOException {
        this.transfer = transfer;
        this.parent = parent;
        this.path = path;
        this.entry = entry;
        this.fresh = fresh;
        names = new NameClashes(path);
        open = parent == null ? new AtomicInteger() : parent.open;
        inode = Stat.of(path).inode();
        partials = fresh ? Map.of() : Partials.in(path);
    }

    static Folder root(Transfer transfer) {
        Path root = transfer.destination().root;
        try {
            return new Folder(transfer, null, root, null, false);
        } catch (IOException e) {
            throw new StageException("read", root, e);
        }
    }

    /** Enters one component of {@code --into}. */
    Folder enterSubfolder(byte[] name) {
        Path inner = path.resolve(Names.component(name));
        try {
            Stat found = Stat.ifExists(inner);
            if (found != null && !found.isFolder()) {
                throw new IOException(
                        found.isLink() ? "a symbolic link has that name, and is not followed" : "a file has that name");
            }
            checkNotReserved(NameClashes.likeness(name));
            return enter(new Entry(Kind.ENTER, name, 0, 0777, Instant.EPOCH, 0, new byte[0], null), false);
        } catch (IOException e) {
            throw new StageException("make the folder", inner, e);
        }
    }

    Folder enter(Entry child) throws IOException {
        return enter(child, true);
    }

    private Folder enter(Entry child, boolean sent) throws IOException {
        Path inner = path.resolve(Names.component(child.name()));
        Destination.checkNoLinks(path);
        boolean made = transfer.destination().enter(inner, child, transfer);
        try {
            var folder = new Folder(transfer, this, inner, sent ? child : null, made);
            transfer.metadata().setAttributes(inner, inner, child);
            children.add(folder);
            hold();
            return folder;
        } catch (IOException e) {
            transfer.destination().leave(inner, null, transfer.metadata());
            throw e;
        }
    }

    /** Notes a name that is offered, and throws if it cannot be told from another here. */
    void claim(byte[] name) throws IOException {
        Path component = Names.component(name);
        String likeness = NameClashes.likeness(name);
        checkNotReserved(likeness);
        Path same = names.add(component, likeness);
        if (same != null) {
            throw new IOException("the receiver's file system takes its name for the same as " + Names.show(same)
                    + "; rename one of them");
        }
    }

    /** Lets the names go, once no more will come. */
    void forgetNames() {
        names.clear();
    }

    private void checkNotReserved(String likeness) throws IOException {
        if (Partials.isReserved(likeness, inode)) {
            throw new IOException("that name is reserved for the partial files of this folder");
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
                transfer.destination().leave(folder.path, null, transfer.metadata());
            } catch (IOException e) {
                Exit.report(new StageException("restore the bits of", folder.path, e));
            }
        }
    }

    private void finish() {
        // Opened first, since its bits may forbid that.
        try (FileChannel channel = Destination.openToSync(path, transfer.notices())) {
            if (parent != null) {
                parent.children.remove(this);
                transfer.destination().leave(path, entry, transfer.metadata());
            }
            Destination.sync(channel, path, transfer.notices());
        } catch (IOException e) {
            throw new StageException("finish the folder", path, e);
        }
    }
}
