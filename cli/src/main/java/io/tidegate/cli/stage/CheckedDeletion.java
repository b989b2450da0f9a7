package io.tidegate.cli.stage;

import io.tidegate.cli.base.Messages;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;

/**
 * Deletes a name only if it still leads to the file that was sent. The file is set aside before the last look, so what
 * that look sees is what is deleted, and a writer that comes later makes a new file. Thread-safe.
 */
final class CheckedDeletion {
    static final String CHANGED = "it has changed since it was sent";
    static final String WRITTEN = "a process has it open for writing";
    /** How the name of a file begins while it is set aside. */
    static final String ASIDE = ".tidegate-removed-";

    private static final UUID PROCESS = UUID.randomUUID();
    /** Taken while a file is aside, and for good when the process ends, so that a signal leaves none there. */
    private static final Semaphore TURN = new Semaphore(1, true);

    static {
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(TURN::acquireUninterruptibly, "tidegate-removal"));
        } catch (IllegalStateException ending) {
            TURN.acquireUninterruptibly();
        }
    }

    private CheckedDeletion() {}

    /** Throws, with the file under its name again, if it is not the one that was {@code sent}, or has a writer. */
    static void delete(Path path, Stat sent, BooleanSupplier unwritten) throws IOException {
        TURN.acquireUninterruptibly();
        try {
            Path aside = Files.move(path, path.resolveSibling(ASIDE + PROCESS + "-" + sent.inode()));
            try {
                check(Stat.of(aside), sent, unwritten);
                Files.delete(aside);
            } catch (IOException why) {
                putBack(aside, path, why);
                throw why;
            }
        } finally {
            TURN.release();
        }
    }

    /** The move has changed the time of its last change, so that is not compared. */
    private static void check(Stat now, Stat sent, BooleanSupplier unwritten) throws IOException {
        if (!now.id().equals(sent.id())
                || now.size() != sent.size()
                || !now.modified().equals(sent.modified())) {
            throw new IOException(CHANGED);
        } else if (!unwritten.getAsBoolean()) {
            throw new IOException(WRITTEN);
        }
    }

    private static void putBack(Path aside, Path path, IOException why) throws IOException {
        try {
            try {
                Files.createLink(path, aside); // unlike a move, this cannot replace a file that is made at this moment
            } catch (FileAlreadyExistsException taken) {
                throw taken;
            } catch (IOException noHardLinks) {
                Files.move(aside, path);
            }
            Files.deleteIfExists(aside);
        } catch (IOException e) {
            throw new IOException(Messages.reason(why) + ", and it is now " + Names.show(aside), e);
        }
    }
}
