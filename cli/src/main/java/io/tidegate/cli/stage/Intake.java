package io.tidegate.cli.stage;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.stage.Wire.Batch;
import io.tidegate.cli.stage.Wire.Entry;
import io.tidegate.cli.stage.Wire.Held;
import io.tidegate.cli.stage.Wire.Hello;
import io.tidegate.cli.stage.Wire.Piece;
import io.tidegate.cli.stage.Wire.Reply;
import io.tidegate.cli.stage.Wire.Step;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The receiving end of one transfer. A thread of its own owns it, and hands complete files to the sync threads. */
final class Intake {
    /** Each holds a file open. */
    private static final int SYNCS_IN_HAND = 128;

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
    private final Semaphore syncs = new Semaphore(SYNCS_IN_HAND);
    private final AtomicReference<@Nullable RuntimeException> syncFailure = new AtomicReference<>();
    private final Set<Folder> checked = new HashSet<>();
    private long nextFile;

    Intake(Session session, Destination destination, Hello hello) {
        this.session = session;
        this.destination = destination;
        this.hello = hello;
    }

    /** Returns once all that the sender could read is on disk. A failure is told to the sender, and thrown. */
    void run() {
        String transfer = hello.transfer();
        if (!String.valueOf(transfer).matches("[0-9a-f]{16}") || !destination.partials.begin(transfer)) {
            throw new StageException("refused a transfer whose name is malformed or in use");
        }
        ConnectionManager manager = session.manager();
        try (Subscription<Batch> batches = manager.subscribe(
                        Wire.batchStream(transfer), Batch.class, Wire.STREAM_SETTINGS)
                .open()) {
            Publication<Reply> replies = manager.publish(Wire.replyStream(transfer), Reply.class, Wire.STREAM_SETTINGS);
            Reply last = new Reply(Step.FAILED, 0, List.of(), "internal error");
            try {
                replies.awaitSubscribers(1, GREETING);
                receive(batches, replies);
                last = Reply.of(Step.STORED, 0);
            } catch (TidegateException e) {
                last = new Reply(Step.FAILED, 0, List.of(), String.valueOf(e.getMessage()));
                throw e;
            } finally {
                conclude(replies, last);
            }
        } finally {
            destination.partials.end(transfer);
        }
    }

    private static void conclude(Publication<Reply> replies, Reply last) {
        try (replies) {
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
        Folder root = Folder.root(destination);
        Folder current = root;
        replies.submit(Reply.of(Step.WELCOME, Wire.blockBytes(session, "memory.receive")));
        try {
            // The first batch has no block, so it waits for no window.
            for (Batch batch = batches.next(GREETING); batch != null; batch = batches.next(Units.FOREVER)) {
                checked.clear();
                current = offer(batch.entries(), current, replies);
                take(batch.pieces(), batch.data(), replies);
            }
            if (!files.isEmpty() || current.parent != null) {
                throw new StageException("the sender ended in the middle of a file or folder");
            }
            later(root::listed);
        } finally {
            syncs.acquireUninterruptibly(SYNCS_IN_HAND);
            files.values().forEach(IncomingFile::suspend);
            root.abandon();
        }
        checkSyncs();
    }

    /** Takes entries that start in a folder, and returns the folder in which they end. */
    private Folder offer(List<Entry> entries, Folder start, Publication<Reply> replies) {
        Folder folder = start;
        var held = new ArrayList<Held>();
        for (Entry entry : entries) {
            if (folder.openEntries() >= Wire.OPEN_ENTRIES) {
                throw new StageException(
                        "the sender has offered over " + Wire.OPEN_ENTRIES + " entries ahead of their data");
            }
            switch (entry.kind()) {
                case FILE ->
                    offerFile(new IncomingFile(destination, folder, entry, hello.transfer(), fingerprints), held);
                case ENTER -> {
                    folder = folder.enter(entry);
                    totals.folders++;
                }
                case LEAVE -> {
                    if (folder.parent == null) {
                        throw new StageException("refused to leave the receiver's folder");
                    }
                    later(folder::listed);
                    folder = folder.parent;
                }
                case OMITTED -> totals.failed++;
            }
        }
        if (!entries.isEmpty()) {
            replies.submit(new Reply(Step.HELD, 0, held, ""));
        }
        return folder;
    }

    private void offerFile(IncomingFile file, List<Held> held) {
        long number = nextFile++;
        files.put(number, file);
        file.folder.hold();
        attempt(file, () -> {
            checkFolder(file);
            Held there = file.held(number, fingerprints);
            if (there != null) {
                held.add(there);
            }
        });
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
            attempt(file, () -> take(piece, file, bytes));
            at += piece.length();
        }
        checkSyncs();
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
            case DROP -> {
                totals.failed++;
                finish(piece, file, file::discard);
            }
        }
    }

    private void finish(Piece piece, IncomingFile file, FileStep step) {
        files.remove(piece.file());
        later(() -> {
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

    /** A file that cannot be written is removed, so that a disk which it has filled has room for other senders. */
    private static void attempt(IncomingFile file, FileStep step) {
        try {
            step.run();
        } catch (IOException e) {
            file.discard();
            throw new StageException("write", file.path, e);
        }
    }

    private void later(Runnable step) {
        syncs.acquireUninterruptibly();
        destination.syncRoom.acquireUninterruptibly();
        destination.syncs.execute(() -> {
            try {
                step.run();
            } catch (RuntimeException e) {
                syncFailure.compareAndSet(null, e);
            } catch (Error e) {
                syncFailure.compareAndSet(null, new StageException("a file could not be completed: " + e));
            } finally {
                destination.syncRoom.release();
                syncs.release();
            }
        });
    }

    private void checkSyncs() {
        RuntimeException failure = syncFailure.get();
        if (failure != null) {
            throw failure;
        }
    }
}
