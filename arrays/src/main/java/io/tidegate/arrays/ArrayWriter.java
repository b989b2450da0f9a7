package io.tidegate.arrays;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.LogReader;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One rank of the writers of a stream of steps. Each rank publishes the stream with a manager of its own, and none talks to
 * another.
 *
 * <p><b>Threads.</b> It belongs to one thread at a time.
 *
 * <p><b>Ownership.</b> Close it, or its manager does.
 */
public final class ArrayWriter implements AutoCloseable {
    private static final Key<Path> LOG = Key.path("log");

    private final ConnectionManager manager;
    private final Publication<Piece> publication;
    private final int rank;
    private final int ranks;
    private final long memory;
    private long last;
    private long unsent;
    private boolean numbered;
    private @Nullable StepWriter open;

    private ArrayWriter(ConnectionManager manager, Publication<Piece> publication, int rank, int ranks, long last) {
        this.manager = manager;
        this.publication = publication;
        this.rank = rank;
        this.ranks = ranks;
        this.last = last;
        memory = manager.statistics().sendMemoryCap();
        numbered = publication.lastSequence() == 0;
    }

    /** {@return rank {@code rank} of {@code ranks}, counted from 0, of a stream's writers} */
    public static ArrayWriter open(ConnectionManager manager, String stream, int rank, int ranks) {
        return open(manager, stream, rank, ranks, AttrList.empty());
    }

    /** {@return a writer whose publication has these settings, such as {@code log}, {@code retain} or {@code overflow}} */
    public static ArrayWriter open(ConnectionManager manager, String stream, int rank, int ranks, AttrList settings) {
        Piece.checkRank(rank, ranks);
        Publication<Piece> publication = manager.publish(stream, Piece.class, settings);
        try {
            Path log =
                    publication.lastSequence() == 0 ? null : settings.find(LOG).orElse(null);
            return new ArrayWriter(
                    manager,
                    publication,
                    rank,
                    ranks,
                    log == null ? -1 : lastLogged(manager, log, publication.lastSequence(), rank, ranks));
        } catch (RuntimeException e) {
            publication.close();
            throw e;
        }
    }

    private static long lastLogged(ConnectionManager manager, Path log, long sequence, int rank, int ranks) {
        try (LogReader<Piece> reader = manager.readLog(log, Piece.class, AttrList.parse("start=" + sequence))) {
            Piece piece = reader.next();
            if (piece != null && (piece.rank() != rank || piece.ranks() != ranks)) {
                throw new IllegalArgumentException("the log " + log + " is that of rank " + piece.rank() + " of "
                        + piece.ranks() + ", and not of rank " + rank + " of " + ranks);
            }
            return piece == null ? -1 : piece.step();
        }
    }

    /**
     * Waits until there are at least {@code count} readers, where each rank of a reader is one. They get every later step.
     *
     * @throws DeadlineException if they do not come in time
     */
    public void awaitReaders(int count, Duration timeout) {
        publication.awaitSubscribers(count, timeout);
    }

    /**
     * Dials a reader that listens, and returns once it gets every later step.
     *
     * @throws DeadlineException if that takes more than {@code connect-timeout}
     */
    public void connect(Contact reader) {
        publication.connect(reader);
    }

    /** {@return how many readers there are now, where each rank of a reader is one} */
    public int readers() {
        return publication.subscribers();
    }

    /**
     * Waits until every lossless reader is done with the steps so far, and throws as {@link Publication#awaitHandled} does. One
     * that has closed is not waited for, so to know that a reader has them all, call this and then {@link #readers} before {@link #end}.
     */
    public void awaitRead(Duration timeout) {
        publication.awaitHandled(publication.lastSequence(), timeout);
    }

    /** {@return the number of the last step that was begun, or that its log holds; or -1} */
    public long lastStep() {
        return last;
    }

    /**
     * Begins the step after the last, or step 0.
     *
     * @return the step, which is sent when it is closed
     * @throws IllegalStateException if it would be the first step after those of a log, on whose number the ranks must agree
     */
    public StepWriter beginStep() {
        if (!numbered) {
            throw new IllegalStateException(
                    "the log of stream " + publication.stream() + " holds steps already, and after a crash"
                            + " the ranks' logs may end at different ones; give beginStep a number above every rank's lastStep()");
        }
        return beginStep(last + 1);
    }

    /**
     * Begins a step with a number of the program's, which is the same on every rank.
     *
     * @return the step, which is sent when it is closed
     * @throws IllegalArgumentException unless the number is above the last
     */
    public StepWriter beginStep(long number) {
        requireNoOpenStep();
        if (number <= last || number == Long.MAX_VALUE) {
            throw new IllegalArgumentException("step " + number + " of stream " + publication.stream()
                    + " cannot follow step " + last + ": numbers rise, from 0");
        }
        last = number;
        numbered = true;
        long abandoned = unsent++;
        open = new StepWriter(manager, memory, number, (parts, blocks) -> {
            publication.submit(new Piece(number, rank, ranks, abandoned, parts, blocks));
            unsent = 0;
        });
        return open;
    }

    /** Tells the readers that no step follows. It does not wait. If the last was abandoned, their {@code next} throws. */
    public void end() {
        requireNoOpenStep();
        if (unsent > 0) {
            publication.reportGap(unsent, false);
            unsent = 0;
        }
        publication.end();
    }

    /**
     * Gives up a step that is open, and waits as {@link Publication#close} does, until the readers are done with the others. Unless {@link #end}
     * came first, they then see a writer that left.
     */
    @Override
    public void close() {
        if (open != null) {
            open.abandon();
        }
        publication.close();
    }

    private void requireNoOpenStep() {
        if (open != null && !open.isClosed()) {
            throw new IllegalStateException(
                    "step " + last + " of stream " + publication.stream() + " has not been closed");
        }
    }
}
