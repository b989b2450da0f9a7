package io.tidegate.internal.subscribe;

import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.pull.Pulls;
import io.tidegate.internal.pull.Trace;
import io.tidegate.internal.text.Text;
import io.tidegate.internal.wire.Messages;
import io.tidegate.spi.Body;
import io.tidegate.spi.Pull;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.Segment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A large event at its receiver: announced, then given memory, then pulled. It belongs to the loop until it {@linkplain
 * #hasEnded has ended}; then whoever first {@linkplain #take takes} its blocks owns them.
 */
final class Arrival implements Pull {
    final InChannel channel;
    final long sequence;
    final long[] partLengths;
    final long length;

    private final Shared shared;
    private final PullSource source;
    private final Trace.Subject subject;
    private final AtomicReference<@Nullable List<PooledBlock>> parts = new AtomicReference<>();
    private volatile Pulls.@Nullable Started started;
    private volatile boolean stopped;
    private volatile boolean ended;
    private boolean reserved;
    private boolean aborted;

    /** Why the event did not arrive, or null. Like {@link #lost}, it is set before {@link #ended}. */
    @Nullable
    String failure;

    boolean lost;

    Arrival(InChannel channel, long sequence, long[] partLengths, long length, PullSource source) {
        this.channel = channel;
        this.shared = channel.subscriber.shared;
        this.sequence = sequence;
        this.partLengths = partLengths;
        this.length = length;
        this.source = source;
        this.subject = new Trace.Subject(channel.session.peer().name(), channel.stream, sequence, Trace.now());
    }

    boolean hasEnded() {
        return ended;
    }

    /** Takes the blocks of an event that has arrived; null if it has been discarded. From any thread. */
    @Nullable
    List<PooledBlock> take() {
        return parts.getAndSet(null);
    }

    /** Frees the blocks, unless the pull is still running or they have been taken. */
    void discard() {
        List<PooledBlock> blocks = ended ? take() : null;
        if (blocks != null) {
            shared.reservations().release(channel, length, blocks);
        }
    }

    void reserved() {
        reserved = true;
        channel.underWay++;
        channel.bytesUnderWay += length;
    }

    /** Starts the pull, now that its memory is there. */
    void start(List<PooledBlock> blocks) {
        if (ended || aborted) {
            shared.reservations().release(channel, length, blocks);
            return;
        }
        parts.set(blocks);
        List<Segment> segments = new ArrayList<>();
        blocks.forEach(block -> segments.addAll(block.segments()));
        // A transport that stops this pull from its own thread must either see it started, or keep it from starting.
        synchronized (shared.pulls()) {
            if (!stopped) {
                started = shared.pulls().start(channel.session, source, new Body(segments), subject);
            }
        }
        channel.session.carrier().pullsChanged();
    }

    /** Gives up. The transport finishes the pull once no read can land. */
    void abort(String reason) {
        if (!ended && !aborted) {
            aborted = true;
            stop();
            channel.unreserved.remove(this);
            shared.loop().execute(() -> {
                if (!ended) {
                    source.abort(reason);
                }
            });
        }
    }

    @Override
    public void stop() {
        synchronized (shared.pulls()) {
            stopped = true;
            if (started != null) {
                started.stop();
            }
        }
    }

    @Override
    public void finish(@Nullable String why) {
        if (ended) {
            return;
        }
        Pulls.Started pull = started;
        boolean whole = !aborted && pull != null && pull.isDone();
        failure = why != null ? Text.printable(why) : whole ? null : "the pull ended before its last chunk";
        if (failure != null && !channel.session.isOpen()) {
            lost = true;
            channel.cursor.lossReason = channel.session.endReason();
        } else if (failure != null) {
            // Before the consumer can move on, so that no ACK says that this event was handled.
            channel.receipts.failed(sequence, Messages.Cause.OTHER, failure);
        }
        end();
    }

    /** The link has closed with the pull unfinished, so a read may yet land in its memory. */
    void lose(String reason) {
        List<PooledBlock> blocks = parts.get();
        if (blocks != null) {
            blocks.forEach(PooledBlock::quarantine);
        }
        failure = reason;
        lost = true;
        end();
    }

    private void end() {
        stop();
        Pulls.Started pull = started;
        if (pull != null) {
            pull.trace(failure);
        }
        if (reserved) {
            channel.underWay--;
            channel.bytesUnderWay -= length;
            shared.reservations().roomFreed();
        }
        ended = true;
        if (failure != null) {
            discard();
        }
        channel.pullEnded(this);
    }
}
