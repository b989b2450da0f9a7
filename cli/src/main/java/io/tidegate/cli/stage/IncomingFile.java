package io.tidegate.cli.stage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.stage.Wire.Entry;
import io.tidegate.cli.stage.Wire.Held;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One file, from its offer to its rename. The transfer's thread owns it, until it hands it to a sync thread to finish. */
final class IncomingFile {
    /** A large file is synced as it grows, so that the disk works while the rest arrives. */
    private static final long SYNC_BYTES = 32 << 20;

    private static final String CHANGED = "it changed at the receiver after it was compared; send it again";
    private static final Set<OpenOption> CREATE = Set.of(CREATE_NEW, READ, WRITE);
    private static final FileAttribute<?> PRIVATE =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

    final Folder folder;
    final Path path;

    private final Destination destination;
    private final Entry entry;
    private final FileMetadata metadata;
    private final String key;
    private final Transfer transfer;
    private @Nullable String objection;
    private boolean refused;
    private @Nullable FileChannel channel;
    private @Nullable Stat compared;
    private long @Nullable [] whole;
    private long adoptedBytes;
    private long copiedBytes;
    private long end = -1;
    private long unsynced;
    private CompletableFuture<?> syncing = CompletableFuture.completedFuture(true);
    private volatile @Nullable IOException syncFailure;

    IncomingFile(Transfer transfer, Folder folder, Entry entry, Fingerprints fingerprints) {
        destination = transfer.destination();
        this.folder = folder;
        this.entry = entry;
        this.transfer = transfer;
        path = folder.path.resolve(Names.component(entry.name()));
        metadata = new FileMetadata(transfer, path, entry);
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
        EarlierCopy earlier = EarlierCopy.at(path, entry, number, transfer, fingerprints);
        Held held = earlier.held();
        objection = earlier.objection();
        compared = earlier.found();
        whole = held.whole();
        if (objection != null) {
            return held;
        }
        List<Path> leftovers = folder.partials(key);
        channel = leftovers.isEmpty() ? null : destination.partials.adopt(leftovers, temporary());
        if (channel == null) {
            return compared == null ? null : held;
        }
        adoptedBytes = Math.min(size(), channel.size());
        return held.withPartial(fingerprints.of(channel, adoptedBytes), adoptedBytes);
    }

    /** Writes a piece, and returns whether it was the last. */
    boolean write(long offset, ByteBuffer bytes) throws IOException {
        FileChannel file = begin(offset, bytes.remaining());
        if (file != null) {
            Holes.write(file, offset, bytes);
        }
        return finishPiece(bytes.remaining());
    }

    /** The same for a piece of zeros. */
    boolean skip(long offset, int length) throws IOException {
        begin(offset, length);
        return finishPiece(0);
    }

    /** The same for a piece of the earlier copy. */
    boolean copy(long offset, int length, ByteBuffer buffer) throws IOException {
        FileChannel file = begin(offset, length);
        if (file != null && !copyEarlier(file, offset, buffer)) {
            refuse(CHANGED);
        }
        copiedBytes += length;
        return finishPiece(length);
    }

    private boolean copyEarlier(FileChannel file, long offset, ByteBuffer buffer) throws IOException {
        if (compared == null || !compared.equals(Stat.ifExists(path))) {
            return false;
        }
        try (FileChannel earlier = FileChannel.open(path, READ, NOFOLLOW_LINKS)) {
            for (long at = offset; at < end; at += buffer.limit()) {
                if (earlier.read(buffer.clear().limit((int) Math.min(buffer.capacity(), end - at)), at) < 0) {
                    return false;
                }
                Holes.write(file, at, buffer.flip());
            }
        }
        return compared.equals(Stat.ifExists(path));
    }

    /** Returns null if the file has been refused. */
    private @Nullable FileChannel begin(long offset, int length) throws IOException {
        boolean follows = isStarted() ? offset == end : offset >= 0 && offset <= adoptedBytes;
        if (!follows || length > size() - offset) {
            throw new IOException("a piece of " + length + " bytes at " + offset + " is out of place");
        }
        if (channel == null && !refused) {
            create();
        } else if (channel != null && !isStarted()) {
            channel.truncate(offset);
        }
        end = offset + length;
        return channel;
    }

    private boolean finishPiece(int written) throws IOException {
        FileChannel file = channel;
        unsynced += written;
        checkSyncs();
        if (file != null && end == size()) {
            Holes.extend(file, end);
        } else if (file != null && unsynced >= SYNC_BYTES && syncing.isDone()) {
            unsynced = 0;
            syncing = CompletableFuture.runAsync(() -> syncSoFar(file), destination.syncs);
        }
        return end == size();
    }

    /** Where this name or folder is not allowed, the file's pieces are passed over, and other files go on. */
    private void create() throws IOException {
        try {
            channel = FileChannel.open(temporary(), CREATE, PRIVATE);
        } catch (AccessDeniedException e) {
            refuse(Messages.reason(e));
            return;
        }
        if (size() >= Partials.RESUMABLE_BYTES && !Partials.lock(channel)) {
            throw new IOException("another receiver has taken its partial file");
        }
    }

    /** Gives the written file its metadata, syncs it, and renames it. */
    void commit() throws IOException {
        if (refused) {
            return;
        }
        // The pool takes tasks in order, so that one is running or done.
        syncing.join();
        checkSyncs();
        Path temporary = temporary();
        FileChannel file = requireNonNull(channel);
        Stat written = metadata.applyTo(temporary, transfer.replacements().originOf(entry));
        file.force(true);
        synchronized (destination.lockOf(entry.name())) {
            // Another sender, or a user, may have put something there since the offer.
            Stat found = Stat.ifExists(path);
            if (found == null
                    || !found.isFile()
                    || found.size() != size()
                    || transfer.replacements().objection(path, found, entry) == null) {
                rename(temporary, written, found);
                return;
            }
            destination.provenance.forget(written);
            objection = transfer.replacements().objection(path, found, entry);
            whole = new Fingerprints().fine(file, size(), size());
            compared = null;
        }
        keepIfItMatches();
    }

    private void rename(Path temporary, Stat written, @Nullable Stat found) throws IOException {
        try {
            transfer.replacements()
                    .replace(
                            temporary,
                            path,
                            found,
                            entry,
                            found != null && found.equals(compared) && copiedBytes == found.size());
        } catch (IOException e) {
            destination.provenance.forget(written);
            throw e;
        }
        FileChannel file = requireNonNull(channel);
        channel = null;
        file.close();
        transfer.copies().add(folder, entry, Stat.of(path));
    }

    /** Keeps the identical file that was there. */
    void keep() throws IOException {
        if (compared == null || compared.size() != size()) {
            throw new IOException("the sender takes it for identical, but there is no such file");
        }
        keepIfItMatches();
    }

    /** Gives up on a file that differs from one which must stay. */
    void refuseAsDifferent() {
        refuse(objection == null ? CHANGED : objection);
    }

    /** Gives up on this file alone. */
    void refuse(String reason) {
        refused = true;
        discard();
        transfer.notices().refuse(path, reason);
    }

    /** A window may open hours after the comparison. Whoever put the file there may not have synced it. */
    private void keepIfItMatches() throws IOException {
        discard();
        if (!Stat.of(path).isFile()) {
            refuseAsDifferent();
            return;
        }
        try (FileChannel file = FileChannel.open(path, READ, NOFOLLOW_LINKS)) {
            synchronized (destination.lockOf(entry.name())) {
                Stat found = Stat.of(path);
                if (!found.equals(compared) && !(found.isFile() && stillMatches())) {
                    refuseAsDifferent();
                    return;
                }
                metadata.updateKept(found);
                transfer.copies().add(folder, entry, Stat.of(path));
            }
            file.force(true);
        }
    }

    private boolean stillMatches() throws IOException {
        try (FileChannel file = FileChannel.open(path, READ, NOFOLLOW_LINKS)) {
            return file.size() == size() && Arrays.equals(whole, new Fingerprints().fine(file, size(), size()));
        }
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
        return folder.path.resolve(Partials.name(key, transfer.name()));
    }
}
