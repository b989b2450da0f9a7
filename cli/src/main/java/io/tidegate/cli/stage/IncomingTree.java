package io.tidegate.cli.stage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.tidegate.Block;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.stage.Wire.Action;
import io.tidegate.cli.stage.Wire.Entry;
import io.tidegate.cli.stage.Wire.Held;
import io.tidegate.cli.stage.Wire.Kind;
import io.tidegate.cli.stage.Wire.Need;
import io.tidegate.cli.stage.Wire.Piece;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Puts one transfer's entries and pieces on disk. Its thread owns it, and hands complete files to the sync threads. */
final class IncomingTree implements AutoCloseable {
    private interface FileStep {
        void run() throws IOException;
    }

    private final Totals totals;
    private final Folder root;
    private final Fingerprints fingerprints = new Fingerprints();
    private final Map<Long, IncomingFile> files = new HashMap<>();
    private final Transfer transfer;
    private final SyncQueue syncs;
    private final Set<Folder> checked = new HashSet<>();
    private final ByteBuffer copying = ByteBuffer.allocateDirect(256 << 10);
    private boolean completed;
    private long nextFile;

    /** How many levels deep the sender is in a folder that was refused. */
    private long refusedDepth;

    private Folder top;
    private Folder current;

    IncomingTree(Transfer transfer, Totals totals) {
        this.transfer = transfer;
        this.totals = totals;
        syncs = new SyncQueue(transfer.destination());
        root = Folder.root(transfer);
        top = root;
        current = root;
    }

    /** Returns the folder in which the sender's paths arrive: the receiver's own, or one below it. */
    Path start(byte @Nullable [] into) {
        if (into != null) {
            for (String component : new String(into, ISO_8859_1).split("/", -1)) {
                top = top.enterSubfolder(component.getBytes(ISO_8859_1));
            }
        }
        current = top;
        return top.path;
    }

    /** Returns once every name is synced. */
    void complete() {
        if (completed) {
            return;
        }
        completed = true;
        if (!files.isEmpty() || !current.equals(top) || refusedDepth > 0) {
            throw new StageException("the sender ended in the middle of a file or folder");
        }
        for (Folder folder = top; folder != null; folder = folder.parent) {
            syncs.add(folder::listed);
        }
        syncs.awaitEmpty();
        syncs.check();
        transfer.copies().check(transfer.notices());
    }

    /** Leaves what is unfinished for a later transfer. */
    @Override
    public void close() {
        syncs.awaitEmpty();
        files.values().forEach(IncomingFile::suspend);
        root.abandon();
    }

    /** Takes the next steps of the walk, and returns what there is of their files already. */
    List<Held> offer(List<Entry> entries) {
        checked.clear();
        var held = new ArrayList<Held>();
        for (Entry entry : entries) {
            if (current.openEntries() >= Wire.OPEN_ENTRIES) {
                throw new StageException(
                        "the sender has offered over " + Wire.OPEN_ENTRIES + " entries ahead of their data");
            }
            if (completed && entry.kind() != Kind.STAYS) {
                throw new StageException("the sender went on after its last file");
            }
            switch (entry.kind()) {
                case CONFIRM -> complete();
                case STAYS -> transfer.copies().sourceStays(entry.origin());
                case FILE -> offerFile(current, entry, held);
                case LINK -> offerLink(current, entry);
                case ENTER -> current = enter(current, entry);
                case LEAVE -> current = leave(current);
                case OMITTED -> totals.failed += Math.max(1, entry.size());
                case SYNC -> {
                    syncs.awaitEmpty();
                    syncs.check();
                }
            }
        }
        return held;
    }

    /** Returns whether an entry may have its name. What is in a refused folder is passed over, as that was named. */
    private boolean admit(Folder folder, Entry entry) {
        if (refusedDepth > 0) {
            return false;
        }
        try {
            folder.claim(entry.name());
            return true;
        } catch (IOException e) {
            refuse(folder, entry, e);
            return false;
        }
    }

    private void refuse(Folder folder, Entry entry, IOException cause) {
        transfer.notices().refuse(folder.path.resolve(Names.component(entry.name())), Messages.reason(cause));
    }

    private Folder enter(Folder folder, Entry entry) {
        if (admit(folder, entry)) {
            try {
                Folder inner = folder.enter(entry);
                totals.folders++;
                return inner;
            } catch (IOException e) {
                refuse(folder, entry, e);
            }
        }
        refusedDepth++;
        return folder;
    }

    private Folder leave(Folder folder) {
        if (refusedDepth > 0) {
            refusedDepth--;
            return folder;
        }
        if (folder.equals(top)) {
            throw new StageException("refused to leave the receiver's folder");
        }
        folder.forgetNames();
        syncs.add(folder::listed);
        return requireNonNull(folder.parent);
    }

    private void offerLink(Folder folder, Entry entry) {
        if (admit(folder, entry)) {
            var link = new IncomingLink(transfer, folder, entry, fingerprints);
            totals.links++;
            folder.hold();
            syncs.add(() -> {
                link.store();
                folder.release();
            });
        }
    }

    private void offerFile(Folder folder, Entry entry, List<Held> held) {
        long number = nextFile++;
        if (!admit(folder, entry)) {
            held.add(Held.of(number, Need.NOTHING));
            return;
        }
        var file = new IncomingFile(transfer, folder, entry, fingerprints);
        boolean wanted = attempt(file, () -> {
            checkFolder(file);
            Held there = file.held(number, fingerprints);
            if (there != null) {
                held.add(there);
            }
        });
        if (wanted) {
            files.put(number, file);
            folder.hold();
        } else {
            held.add(Held.of(number, Need.NOTHING));
        }
    }

    /** Returns how many bytes of the block the pieces took. */
    int take(List<Piece> pieces, @Nullable Block data) {
        checked.clear();
        ByteBuffer view = data == null ? ByteBuffer.allocate(0) : data.buffers()[0];
        int at = 0;
        for (Piece piece : pieces) {
            IncomingFile file = files.get(piece.file());
            int length = piece.action() == Action.COPY || piece.action() == Action.ZEROS ? 0 : piece.length();
            if (file == null || piece.length() < 0 || length > view.limit() - at) {
                throw new StageException("refused a piece that is of no offered file, or not in its block: " + piece);
            }
            ByteBuffer bytes = view.slice(at, length);
            try {
                take(piece, file, bytes);
            } catch (IOException e) {
                throw discard(file, e);
            }
            at += length;
        }
        syncs.check();
        return at;
    }

    private void take(Piece piece, IncomingFile file, ByteBuffer bytes) throws IOException {
        checkFolder(file);
        totals.resumedBytes += file.isStarted() ? 0 : piece.offset();
        switch (piece.action()) {
            case DATA -> {
                var crc = new CRC32C();
                crc.update(bytes.duplicate());
                if ((int) crc.getValue() != piece.crc32c()) {
                    throw new IOException("the piece at " + piece.offset() + " does not match its checksum");
                }
                totals.transferredBytes += piece.length();
                written(piece, file, file.write(piece.offset(), bytes));
            }
            case COPY -> {
                totals.reusedBytes += piece.length();
                written(piece, file, file.copy(piece.offset(), piece.length(), copying));
            }
            case ZEROS -> written(piece, file, file.skip(piece.offset(), piece.length()));
            case KEEP -> {
                totals.identicalFiles++;
                totals.addFile(file.size());
                finish(piece, file, file::keep);
            }
            case DIFFERENT -> finish(piece, file, file::refuseAsDifferent);
            case DROP -> {
                totals.failed++;
                finish(piece, file, file::discard);
            }
        }
    }

    private void written(Piece piece, IncomingFile file, boolean last) {
        if (last) {
            totals.addFile(file.size());
            finish(piece, file, file::commit);
        }
    }

    private void finish(Piece piece, IncomingFile file, FileStep step) {
        files.remove(piece.file());
        syncs.add(() -> {
            attempt(file, step);
            file.folder.release();
        });
    }

    /** Once in each batch. */
    private void checkFolder(IncomingFile file) throws IOException {
        if (checked.add(file.folder)) {
            Destination.checkNoLinks(file.folder.path);
        }
    }

    /** A failure that is about this file's name or place returns false, and stops no other. */
    private static boolean attempt(IncomingFile file, FileStep step) {
        try {
            step.run();
            return true;
        } catch (FileSystemException e) {
            file.refuse(Messages.reason(e));
            return false;
        } catch (IOException e) {
            throw discard(file, e);
        }
    }

    /** A file that cannot be written is removed, so that a disk which it has filled has room for other senders. */
    private static StageException discard(IncomingFile file, IOException cause) {
        file.discard();
        return new StageException("write", file.path, cause);
    }
}
