package io.tidegate.flink;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.jspecify.annotations.Nullable;

/** How far one split's events have entered the job. It belongs to the task's thread, but for {@link #pending}. */
final class SplitProgress<T> {
    final PublisherSplit split;
    final SplitFetcher<T> fetcher;
    final OpenReceipts receipts = new OpenReceipts();

    boolean ended;
    boolean paused;
    /** The first checkpoint that holds its end. */
    long endedIn = Long.MAX_VALUE;

    private final AtomicLong position;
    private long emitted;
    private @Nullable SourceOutput<T> output;
    private volatile long lastSequence;

    SplitProgress(PublisherSplit split, SplitFetcher<T> fetcher) {
        this.split = split;
        this.fetcher = fetcher;
        position = new AtomicLong(split.position());
        emitted = split.emitted();
        ended = split.ended();
    }

    /** Returns false for an event that has come again, and is in the job already. */
    boolean advanceTo(long sequence) {
        if (sequence <= position.get()) {
            return false;
        }
        position.lazySet(sequence);
        emitted++;
        ended = false;
        return true;
    }

    SourceOutput<T> output(ReaderOutput<T> reader) {
        if (output == null) {
            output = reader.createOutputForSplit(split.splitId());
        }
        return output;
    }

    /** Lets the watermark go on without this split. */
    void end(long sequence, ReaderOutput<T> reader) {
        position.set(Math.max(position.get(), sequence));
        ended = true;
        output(reader).markIdle();
        reader.releaseOutputForSplit(split.splitId());
        output = null;
    }

    /** Returns whether its publisher is owed nothing: it has a log, or has been told of the last receipt. */
    boolean isSettled() {
        return split.hasLog() || (receipts.isEmpty() && fetcher.isFinished());
    }

    /** Frees the blocks of deferred events. The subscription must be closed, or the publisher would take them as handled. */
    void abandon() {
        for (SplitFetcher.Item<T> item = fetcher.poll(); item != null; item = fetcher.poll()) {
            if (item instanceof SplitFetcher.Event<T> event && event.receipt() != null) {
                receipts.add(event.receipt());
            }
        }
        receipts.checkpointTaken(Long.MAX_VALUE);
        receipts.checkpointCompleted(Long.MAX_VALUE);
    }

    PublisherSplit snapshot(long checkpoint) {
        receipts.checkpointTaken(checkpoint);
        endedIn = ended ? Math.min(endedIn, checkpoint) : Long.MAX_VALUE;
        return split.at(fetcher.contact().toString(), position.get(), emitted, ended);
    }

    /** Returns how many events the publisher was ahead when it last answered, and asks again. For any thread. */
    @SuppressWarnings("FutureReturnValueIgnored") // the fetcher reports a publisher that does not answer
    long pending(StreamDirectory directory) {
        directory
                .ask(fetcher.contact())
                .thenAccept(streams -> streams.stream()
                        .filter(stream -> stream.origin() == split.origin())
                        .forEach(stream -> lastSequence = stream.lastSequence()));
        long at = position.get();
        return at == PublisherSplit.UNREAD ? 0 : Math.max(0, lastSequence - at);
    }
}
