package io.tidegate.cli.stage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;

import io.tidegate.cli.base.Messages;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.locks.LockSupport;

/** A file that has been offered, and must stay as it was listed while it is read. The sender's thread owns it. */
final class SourceFile {
    /** The longest steps of a file system's clock: one that gives fractions of a second, and one that does not. */
    private static final Duration FINE_TICK = Duration.ofMillis(20);

    private static final Duration COARSE_TICK = Duration.ofSeconds(2);

    final long number;
    final Path path;
    final Stat stat;
    /** Whether the receiver has been told that it could not be read. */
    boolean dropped;

    SourceFile(long number, Path path, Stat stat) {
        this.number = number;
        this.path = path;
        this.stat = stat;
    }

    FileChannel open() throws IOException {
        awaitNextTick();
        // Also because opening would hang, if a pipe has taken the file's place.
        checkUnchanged();
        return FileChannel.open(path, READ, NOFOLLOW_LINKS);
    }

    void checkUnchanged() throws IOException {
        if (!Stat.of(path).equals(stat)) {
            throw new IOException("it changed while it was read; send it again once it is at rest");
        }
    }

    void checkNothingFollows(FileChannel file) throws IOException {
        if (file.read(ByteBuffer.allocate(1), stat.size()) > 0) {
            throw wrongLength();
        }
    }

    /** Explains why the file ended before or after its size. */
    IOException wrongLength() {
        try {
            checkUnchanged();
        } catch (IOException changed) {
            return changed;
        }
        return new IOException("its file system gives its size as " + Messages.count(stat.size(), "byte")
                + ", which is not what it holds; copy it to an ordinary file, and send that");
    }

    /** A write in the same tick as the last would leave the times as they are, and so must precede the reading. */
    private void awaitNextTick() {
        Instant changed = stat.changed().toInstant();
        Duration tick = changed.truncatedTo(ChronoUnit.SECONDS).equals(changed) ? COARSE_TICK : FINE_TICK;
        while (Duration.between(changed, Instant.now()).abs().compareTo(tick) < 0) {
            LockSupport.parkNanos(FINE_TICK.toNanos());
        }
    }
}
