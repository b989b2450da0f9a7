package io.tidegate.cli.stage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.stage.Wire.Batch;
import io.tidegate.cli.stage.Wire.Entry;
import io.tidegate.cli.stage.Wire.Held;
import io.tidegate.cli.stage.Wire.Hello;
import io.tidegate.cli.stage.Wire.Need;
import io.tidegate.cli.stage.Wire.Piece;
import io.tidegate.cli.stage.Wire.Place;
import io.tidegate.cli.stage.Wire.Reply;
import io.tidegate.cli.stage.Wire.Step;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The receiving end of one transfer. A thread of its own owns it, and hands complete files to the sync threads. */
final class Intake {
    private static final Duration GREETING = Duration.ofSeconds(60);
    private static final Duration FAREWELL = Duration.ofSeconds(10);

    private interface FileStep {
        void run() throws IOException;
    }

    final Totals totals = new Totals();

    private final Session session;
    private final Destination destination;
    private final Hello hello;
    private final Fingerprints fingerprints = new Fingerprints();
    private final Map<Long, IncomingFile> files = new HashMap<>();
    private final Transfer transfer;
    private final SyncQueue syncs;
    private final Set<Folder> checked = new HashSet<>();
    private long nextFile;

    /** How many levels deep the sender is in a folder that was refused. */
    private long refusedDepth;

    Intake(Session session, Destination destination, Hello hello, String sender) {
        this.session = session;
        this.destination = destination;
        this.hello = hello;
        transfer = Transfer.of(hello, sender, destination);
        syncs = new SyncQueue(destination);
    }

    /** Returns once all that the sender could read is on disk. A failure is told to the sender, and thrown. */
    void run() {
        String name = hello.transfer();
        if (!String.valueOf(name).matches("[0-9a-f]{16}") || !destination.partials.begin(name)) {
            throw new StageException("refused a transfer whose name is malformed or in use");
        }
        ConnectionManager manager = session.manager();
        try (Subscription<Batch> batches = manager.subscribe(
                        Wire.batchStream(name), Batch.class, Wire.STREAM_SETTINGS)
                .open()) {
            Publication<Reply> replies = manager.publish(Wire.replyStream(name), Reply.class, Wire.STREAM_SETTINGS);
            Reply last = Reply.of(Step.FAILED, "internal error");
            try {
                replies.awaitSubscribers(1, GREETING);
                receive(batches, replies);
                last = Reply.of(Step.STORED, transfer.notices().refusals());
            } catch (TidegateException e) {
                last = Reply.of(Step.FAILED, String.valueOf(e.getMessage()));
                throw e;
            } finally {
                totals.failed += transfer.notices().refusals();
                conclude(replies, last);
            }
        } finally {
            destination.partials.end(name);
        }
    }

    private void conclude(Publication<Reply> replies, Reply last) {
        try (replies) {
            tellNotices(replies);
            long sequence = replies.submit(last, FAREWELL);
            replies.end();
            replies.awaitHandled(sequence, FAREWELL);
        } catch (TidegateException senderGone) {
            // What is on disk stays there, and a sender that has not heard so fails by itself.
        }
    }

    private void receive(Subscription<Batch> batches, Publication<Reply> replies) {
        if (hello.version() != Wire.VERSION) {
            throw new StageException("the sender stages with version " + hello.version() + " and the receiver with "
                    + Wire.VERSION + "; upgrade the older one");
        }
        Folder root = Folder.root(transfer);
        try {
            Folder top = enterInto(root);
            Folder current = top;
            for (Batch batch = welcome(top, batches, replies); batch != null; batch = batches.next(Units.FOREVER)) {
                checked.clear();
                current = offer(batch.entries(), top, current, replies);
                take(batch.pieces(), batch.data(), replies);
                tellNotices(replies);
            }
            if (!files.isEmpty() || !current.equals(top) || refusedDepth > 0) {
                throw new StageException("the sender ended in the middle of a file or folder");
            }
            for (Folder folder = top; folder != null; folder = folder.parent) {
                syncs.add(folder::listed);
            }
        } finally {
            syncs.awaitEmpty();
            files.values().forEach(IncomingFile::suspend);
            root.abandon();
        }
        syncs.check();
    }

    private Folder enterInto(Folder root) {
        Folder folder = root;
        byte[] into = hello.into();
        if (into != null) {
            for (String component : new String(into, ISO_8859_1).split("/", -1)) {
                folder = folder.enterSubfolder(component.getBytes(ISO_8859_1));
            }
        }
        return folder;
    }

    /** Returns the first batch, which has no block. */
    private @Nullable Batch welcome(Folder top, Subscription<Batch> batches, Publication<Reply> replies) {
        Path marker = top.path.resolve(".tidegate-here-" + transfer.name());
        try {
            Files.createFile(marker);
            try {
                Place place = ReceiverFolder.describe(marker, Stat.of(top.path));
                replies.submit(new Reply(Step.WELCOME, Wire.blockBytes(session, "memory.receive"), List.of(), "", place));
                return batches.next(GREETING);
            } finally {
                Files.deleteIfExists(marker);
            }
        } catch (IOException e) {
            throw new StageException("write in", top.path, e);
        }
    }

    private void tellNotices(Publication<Reply> replies) {
        for (String text; (text = transfer.notices().takeUntold()) != null; ) {
            replies.submit(Reply.of(Step.NOTICE, text));
        }
    }

    /** Takes entries that start in a folder, and returns the folder in which they end. */
    private Folder offer(List<Entry> entries, Folder top, Folder start, Publication<Reply> replies) {
        Folder folder = start;
        var held = new ArrayList<Held>();
        for (Entry entry : entries) {
            if (folder.openEntries() >= Wire.OPEN_ENTRIES) {
                throw new StageException(
                        "the sender has offered over " + Wire.OPEN_ENTRIES + " entries ahead of their data");
            }
            switch (entry.kind()) {
                case FILE -> offerFile(folder, entry, held);
                case LINK -> offerLink(folder, entry);
                case ENTER -> folder = enter(folder, entry);
                case LEAVE -> folder = leave(folder, top);
                case OMITTED -> totals.failed += Math.max(1, entry.size());
                case SYNC -> {
                    syncs.awaitEmpty();
                    syncs.check();
                }
            }
        }
        if (!entries.isEmpty()) {
            replies.submit(new Reply(Step.HELD, 0, held, "", null));
        }
        return folder;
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

    private Folder leave(Folder folder, Folder top) {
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
            held.add(Held.of(number, Need.NOTHING, null));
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
            held.add(Held.of(number, Need.NOTHING, null));
        }
    }

    private void take(List<Piece> pieces, @Nullable Block data, Publication<Reply> replies) {
        ByteBuffer view = data == null ? ByteBuffer.allocate(0) : data.buffers()[0];
        int at = 0;
        for (Piece piece : pieces) {
            IncomingFile file = files.get(piece.file());
            if (file == null || piece.length() < 0 || piece.length() > view.limit() - at) {
                throw new StageException("refused a piece that is of no offered file, or not in its block: " + piece);
            }
            ByteBuffer bytes = view.slice(at, piece.length());
            try {
 take(piece, file, bytes);
} catch (IOException e) {
throw discard(file, e);
}
            at += piece.length();
        }
        syncs.check();
        if (at > 0) {
            replies.submit(Reply.of(Step.TAKEN, at));
        }
    }

    private void take(Piece piece, IncomingFile file, ByteBuffer bytes) throws IOException {
        checkFolder(file);
        switch (piece.action()) {
            case DATA -> {
                var crc = new CRC32C();
                crc.update(bytes.duplicate());
                if ((int) crc.getValue() != piece.crc32c()) {
                    throw new IOException("the piece at " + piece.offset() + " does not match its checksum");
                }
                totals.resumedBytes += file.isStarted() ? 0 : piece.offset();
                totals.transferredBytes += piece.length();
                if (file.write(piece.offset(), bytes)) {
                    totals.addFile(file.size());
                    finish(piece, file, file::commit);
                }
            }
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
