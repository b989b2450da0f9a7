package io.tidegate.cli.stage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.tidegate.cli.base.Exit;
import io.tidegate.cli.stage.Wire.Entry;
import io.tidegate.cli.stage.Wire.Held;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One file, from its offer to its rename. The transfer's thread owns it, until it hands it to a sync thread to finish. */
final class IncomingFile {
    /** Owners do not travel, so the set-user-id and set-group-id bits must not either. */
    private static final int KEPT_BITS = 01777;

    /** A large file is synced as it grows, so that the disk works while the rest arrives. */
    private static final long SYNC_BYTES = 32 << 20;

    private static final Set<OpenOption> CREATE = Set.of(CREATE_NEW, WRITE);
    private static final FileAttribute<?> PRIVATE =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

    final Folder folder;
    final Path path;

    private final Destination destination;
    private final Entry entry;
    private final String key;
    private final String transfer;
    private @Nullable FileChannel channel;
    private @Nullable Stat compared;
    private long @Nullable [] whole;
    private long adoptedBytes;
    private long end = -1;
    private long unsynced;
    private CompletableFuture<?> syncing = CompletableFuture.completedFuture(true);
    private volatile @Nullable IOException syncFailure;

    IncomingFile(Destination destination, Folder folder, Entry entry, String transfer, Fingerprints fingerprints) {
        this.destination = destination;
        this.folder = folder;
        this.entry = entry;
        this.transfer = transfer;
        path = folder.path.resolve(Names.component(entry.name()));
        key = Partials.key(folder.inode, fingerprints.of(entry.name()));
        if (entry.size() < 0) {
            throw new StageException("refused " + Names.show(path) + ", whose size is " + entry.size());
        }
    }

    long size() {
        return entry.size();
    }

    boolean isStarted() {
        return end >= 0;
    }

    /** Returns what there is of the file already, if anything. */
    @Nullable
    Held held(long number, Fingerprints fingerprints) throws IOException {
        if (folder.fresh) {
            return null;
        }
        Stat found = Stat.ifExists(path);

        if (found != null && found.isFolder()) {
            throw new IOException("a folder has that name");
        }
        if (found != null && found.isFile() && found.size() == size() && Files.isReadable(path) && mayKeep(found)) {
            try (FileChannel file = FileChannel.open(path, READ, NOFOLLOW_LINKS)) {
                // Another transfer may have replaced it just now.
                whole = file.size() == size() ? fingerprints.of(file, size()) : null;
            }
            compared = found;
        }
        List<Path> leftovers = folder.partials(key);
        channel = leftovers.isEmpty() ? null : destination.partials.adopt(leftovers, temporary());
        if (channel == null) {
            return whole == null ? null : new Held(number, whole, new long[0], 0);
        }
        adoptedBytes = Math.min(size(), channel.size());
        return new Held(number, whole, fingerprints.of(channel, adoptedBytes), adoptedBytes);
    }

    /** Writes a piece, and returns whether it was the last. */
    boolean write(long offset, ByteBuffer bytes) throws IOException {
        boolean follows = isStarted() ? offset == end : offset >= 0 && offset <= adoptedBytes;
        if (!follows || bytes.remaining() > size() - offset) {
            throw new IOException("a piece of " + bytes.remaining() + " bytes at " + offset + " is out of place");
        }
        if (channel == null) {
            channel = FileChannel.open(temporary(), CREATE, PRIVATE);
            if (size() >= Partials.RESUMABLE_BYTES && !Partials.lock(channel)) {
                throw new IOException("another receiver has taken its partial file");
            }
        } else if (!isStarted()) {
            channel.truncate(offset);
        }
        FileChannel file = channel;
        unsynced += bytes.remaining();
        for (end = offset; bytes.hasRemaining(); ) {
            end += file.write(bytes, end);
        }
        checkSyncs();
        if (unsynced >= SYNC_BYTES && syncing.isDone()) {
            unsynced = 0;
            syncing = CompletableFuture.runAsync(() -> syncSoFar(file), destination.syncs);
        }
        return end == size();
    }

    /** Gives the written file its time and bits, syncs it, and renames it. */
    void commit() throws IOException {
        // The pool takes tasks in order, so that one is running or done.
        syncing.join();
        checkSyncs();
        Path temporary = temporary();
        FileChannel file = requireNonNull(channel);
        Stat.set(temporary, entry.modified(), entry.mode() & KEPT_BITS);
        file.force(true);
        synchronized (destination.lockOf(path)) {
            Files.move(temporary, path, StandardCopyOption.ATOMIC_MOVE);
        }
        channel = null;
        file.close();
    }

    /** Keeps the identical file that was there. Whoever put it there may not have synced it. */
    void keep() throws IOException {
        discard();
        if (compared == null) {
            throw new IOException("the sender takes it for identical, but there is no such file");
        }
        try (FileChannel file = FileChannel.open(path, READ, NOFOLLOW_LINKS)) {
            synchronized (destination.lockOf(path)) {
                Stat found = Stat.of(path);
                // A file that has been replaced is a later sender's, with that sender's time and bits.
                boolean replaced = found.inode() != compared.inode();
                if (!found.isFile() || (!replaced && !found.equals(compared) && !stillMatches(file))) {
                    throw new IOException("it changed after it was compared");
                }
                if (!replaced && !hasTimeAndBits(found)) {
                    Stat.set(path, entry.modified(), entry.mode() & KEPT_BITS);
                }
            }
            file.force(true);
        }
    }

    /** A window may open hours after the comparison, and the file has been touched since. */
    private boolean stillMatches(FileChannel file) throws IOException {
        return file.size() == size() && Arrays.equals(whole, new Fingerprints().of(file, size()));
    }

    /** A file with other names may have some outside the receiver's folder, so it is replaced rather than altered. */
    private boolean mayKeep(Stat found) throws IOException {
        return hasTimeAndBits(found)
                || Files.getAttribute(path, "unix:nlink", NOFOLLOW_LINKS).equals(1);
    }

    private boolean hasTimeAndBits(Stat found) {
        return found.permissions() == (entry.mode() & KEPT_BITS)
                && found.modified().toInstant().equals(entry.modified());
    }

    /** Removes the partial file, if there is one. */
    void discard() {
        close(false);
    }

    /** Leaves the partial file for a later transfer, if it is worth resuming. */
    void suspend() {
        close(Math.max(end, adoptedBytes) >= Partials.RESUMABLE_BYTES);
    }

    private void close(boolean keep) {
        try (FileChannel file = channel) {
            channel = null;
            if (file != null && !keep) {
                Files.deleteIfExists(temporary());
            }
        } catch (IOException e) {
            Exit.report(new StageException("clear away", temporary(), e));
        }
    }

    private void syncSoFar(FileChannel file) {
        try {
            file.force(false);
        } catch (IOException e) {
            // The system reports a failed write to one sync only.
            syncFailure = e;
        }
    }

    private void checkSyncs() throws IOException {
        IOException failure = syncFailure;
        if (failure != null) {
            throw failure;
        }
    }

    private Path temporary() {
        return folder.path.resolve(Partials.name(key, transfer));
    }
}
