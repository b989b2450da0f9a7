package io.tidegate.internal.client;

import io.tidegate.ClosedException;
import io.tidegate.Publication;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.channel.ChannelHost;
import io.tidegate.internal.channel.send.PublishedStream;
import io.tidegate.internal.channel.send.PublishedStreams;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Flusher;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.settings.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A manager's publications, as the program makes and closes them. Thread-safe. */
public final class Publications {
    final Loop loop;
    final ChannelHost host;
    final PublishedStreams streams;
    final Flusher flusher;
    final BlockAllocator allocator;
    final FlushPolicy.PauseTimer pauses = new FlushPolicy.PauseTimer();

    private final Set<Publisher<?>> unclosed = ConcurrentHashMap.newKeySet();

    /** The loop's. */
    private boolean closed;

    private final Consumer<String> beforePublishing;

    /** {@code beforePublishing} takes the name of each stream, in the loop. */
    public Publications(
            Loop loop,
            ChannelHost host,
            PublishedStreams streams,
            Flusher flusher,
            BlockAllocator allocator,
            Consumer<String> beforePublishing) {
        this.beforePublishing = beforePublishing;
        this.loop = loop;
        this.host = host;
        this.streams = streams;
        this.flusher = flusher;
        this.allocator = allocator;
    }

    /** Publishes a stream. Subscribers that were waiting for it have their channels when this returns. */
    public <T> Publication<T> publish(String stream, Class<T> type, AttrList settings) {
        if (!settings.get(Keys.LOG).isEmpty()) {
            loop.checkMayWait("opening a log");
        } else if (settings.has(Keys.LOG_KEEP) && !settings.has(Keys.LOG)) {
            throw new AttrException("log.keep has no effect on stream " + stream + " without log=DIR");
        }
        return open(streams.prepare(stream, type, settings), type);
    }

    /** Closes them all by one deadline, and returns what went wrong. */
    public List<TidegateException> close(Deadline deadline) {
        loop.call(() -> closed = true);
        List<Publisher<?>> closing = List.copyOf(unclosed);
        closing.forEach(Publisher::beginClose);
        List<TidegateException> failures = new ArrayList<>();
        for (Publisher<?> publisher : closing) {
            try {
                publisher.finishClose(deadline);
            } catch (TidegateException e) {
                failures.add(e);
            }
        }
        return failures;
    }

    <T> Publisher<T> open(PublishedStream stream, Class<T> type) {
        try {
            var publisher = new Publisher<>(this, stream, type);
            loop.call(() -> {
                if (closed) {
                    throw new ClosedException("the manager is closed");
                }
                beforePublishing.accept(stream.name);
                streams.publish(stream);
                unclosed.add(publisher);
            });
            return publisher;
        } catch (RuntimeException e) {
            stream.discard();
            throw e;
        }
    }

    /** Returns the publication of a stream, if there is one that takes events. */
    Optional<Publisher<?>> find(String stream) {
        return unclosed.stream()
                .filter(publisher -> publisher.stream().equals(stream) && publisher.stream.takesEvents())
                .findAny();
    }

    void forget(Publisher<?> publisher) {
        unclosed.remove(publisher);
    }
}
