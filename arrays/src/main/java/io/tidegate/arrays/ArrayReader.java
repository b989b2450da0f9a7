package io.tidegate.arrays;

import io.tidegate.ClosedException;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.FormatException;
import io.tidegate.PeerLostException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads a stream of steps from all its writers. A step comes whole or not at all, and its cells stay at the writers until
 * {@link Step#get} asks for them.
 *
 * <p><b>Threads.</b> It belongs to one thread at a time.
 *
 * <p><b>Ownership.</b> Close it before its manager.
 */
public final class ArrayReader implements AutoCloseable {

    private static final long PIPELINE_BYTES = 16L << 20;

    final int rank;
    final int ranks;

    /** What the ranks must agree on, lest each count on another for work that it does not do. */
    String plan;

    private final String stream;
    private final Supplier<PieceIntake> subscribe;
    private final StepVote vote;
    private final WholeSteps steps;
    private final long pipelineBytes;

    /** The ranks of one reader subscribe only once all are there, lest the first hold up the writers that the others wait for. */
    private @Nullable PieceIntake intake;

    private @Nullable CompletableFuture<StepVote.Result> round;
    private @Nullable Step current;
    private boolean ended;
    private boolean closed;

    private ArrayReader(
            ConnectionManager manager,
            String stream,
            List<Contact> writers,
            AttrList settings,
            @Nullable ReaderRank rank) {
        List<Contact> contacts = List.copyOf(writers);
        this.rank = rank == null ? 0 : rank.rank();
        ranks = rank == null ? 1 : rank.ranks();
        this.stream = stream;
        plan = stream;
        steps = new WholeSteps(stream);
        pipelineBytes = Math.min(PIPELINE_BYTES, manager.statistics().receiveMemoryCap() / 2);
        subscribe = () -> new PieceIntake(manager, stream, contacts, settings, steps);
        if (rank == null) {
            intake = subscribe.get();
            vote = new VoteCounter("", 1);
        } else {
            vote = rank.rank() == 0 ? VoteCounter.serve(manager, rank) : new RemoteVote(manager, rank);
        }
    }

    /** {@return a reader of the writers that have their contact files in a folder, or of the one writer at a contact} */
    public static ArrayReader open(ConnectionManager manager, String stream, Contact writers) {
        return open(manager, stream, List.of(writers), AttrList.empty());
    }

    /** {@return a reader whose subscription has these settings, such as {@code overflow=latest} or {@code start=earliest}}
     * With no contacts, it takes the writers that {@linkplain ArrayWriter#connect connect} to its manager. */
    public static ArrayReader open(ConnectionManager manager, String stream, List<Contact> writers, AttrList settings) {
        return new ArrayReader(manager, stream, writers, settings, null);
    }

    /** {@return one rank of a reader, whose {@link #next} waits for the other ranks' and gives the same step} They subscribe in the first. */
    public static ArrayReader open(
            ConnectionManager manager, String stream, List<Contact> writers, AttrList settings, ReaderRank rank) {
        return new ArrayReader(manager, stream, writers, settings, Objects.requireNonNull(rank, "rank"));
    }

    /**
     * Closes the step before, and waits for the next that every writer has sent. It may be called again after it has thrown,
     * unless writers contradicted each other: it has then left the stream.
     *
     * @param timeout for this, and then for each {@link Step#get} of the step
     * @return the step, or null once the writers have ended the stream
     * @throws DeadlineException if no step was whole in time; the message names the writers that it lacks
     * @throws PeerLostException if a writer was lost, or left without ending the stream; or another rank of this reader has left
     * @throws TidegateException if the writers contradict each other, or ended at different steps
     */
    public @Nullable Step next(Duration timeout) {
        if (closed) {
            throw new ClosedException("the reader of stream " + stream + " is closed");
        } else if (current != null) {
            current.close();
        }
        var patience = new Patience(timeout);
        while (!ended) {
            StepVote.Result result = agree(patience);
            if (result.most() == StepVote.END || result.least() == StepVote.LEFT) {
                end(result.least() != StepVote.END);
            } else if (intake == null) {
                join();
            } else if (result.least() == result.most()) {
                current = take(intake, timeout);
                return current;
            } else {
                steps.skipTo(result.most());
            }
        }
        return null;
    }

    /** Closes its step, and leaves the stream, so that no writer waits for it. Closing twice is harmless. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        try (vote) {
            if (current != null) {
                current.close();
            }
            if (intake != null) {
                intake.close(true);
            }
        }
    }

    /** Tells the writers that the step in hand has failed, and leaves. {@link #close} follows. */
    void fail(Throwable cause) {
        if (current != null) {
            current.fail(cause);
        }
        if (intake != null) {
            intake.close(false);
        }
    }

    private Step take(PieceIntake from, Duration timeout) {
        WholeSteps.Whole whole = steps.take();
        try {
            return Step.of(stream, whole, timeout, pipelineBytes);
        } catch (FormatException e) {
            from.refuse(whole.pieces(), e);
            throw e;
        }
    }

    /** A rank that cannot subscribe leaves, as the others have gone on to vote on steps. */
    private void join() {
        try {
            intake = subscribe.get();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private void end(boolean cutShort) {
        ended = true;
        if (intake != null) {
            intake.close(!cutShort);
        }
        if (cutShort && (intake == null || !intake.hasLostWriter())) {
            throw new PeerLostException("another rank of this reader of stream " + stream
                    + " has closed, has lost a writer, or joined too late for the last steps");
        }
    }

    private long proposal(Patience patience) {
        if (intake == null) {
            return 0;
        } else if (intake.awaitWholeStep(patience)) {
            return steps.step();
        }
        return intake.hasLostWriter() ? StepVote.LEFT : StepVote.END;
    }

    /** A round that outlasts one call goes on in the next. */
    private StepVote.Result agree(Patience patience) {
        CompletableFuture<StepVote.Result> open = round != null ? round : vote.propose(plan, proposal(patience));
        round = open;
        try {
            StepVote.Result result = open.get(patience.left().toNanos(), TimeUnit.NANOSECONDS);
            round = null;
            return result;
        } catch (TimeoutException e) {
            throw new DeadlineException(vote.lack() + ", after " + patience, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TidegateException("interrupted while waiting", e);
        } catch (ExecutionException e) {
            round = null;
            throw new PeerLostException(
                    "the ranks of this reader cannot agree on a step: "
                            + Objects.requireNonNull(e.getCause()).getMessage(),
                    e.getCause());
        }
    }
}
