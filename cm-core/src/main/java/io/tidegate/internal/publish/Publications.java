package io.tidegate.internal.publish;

import io.tidegate.ClosedException;
import io.tidegate.Publication;
import io.tidegate.Statistics;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.connection.Connections;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.connection.Sides;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.notice.Notices;
import io.tidegate.internal.wire.PagePool;
import io.tidegate.internal.wire.StreamNames;
import io.tidegate.internal.wire.WireFormat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** A manager's publications, by stream. The map belongs to the loop; the public methods are for any thread. */
public final class Publications {
    private static final int HINTED = 10;

    private final Outflow.Shared shared;
    private final Map<String, Publisher<?>> byStream = new TreeMap<>();
    private final Set<Publisher<?>> unclosed = ConcurrentHashMap.newKeySet();
    private final Holds holds;
    private boolean closed;

    public Publications(
            Loop loop,
            Connections connections,
            SendMemory memory,
            PagePool pages,
            Notices notices,
            Duration peerTimeout) {
        holds = new Holds(loop, connections, peerTimeout);
        shared = new Outflow.Shared(loop, connections, memory, new WireFormat.Own(), pages, notices);
    }

    /** Returns the publishing side of a new connection. */
    public Sides.Outbound side(Session session) {
        return new PeerSubscribers(session, this);
    }

    /** Publishes a stream. Subscribers that were waiting for it have their channels when this returns. */
    public <T> Publication<T> publish(String stream, Class<T> type, AttrList settings) {
        var publisher = new Publisher<>(shared, StreamNames.check(stream), type, settings, this::forget);
        shared.loop().call(() -> {
            if (closed) {
                throw new ClosedException("the manager is closed");
            }
            Publisher<?> old = byStream.get(stream);
            if (old != null && !old.outflow.read(old.outflow::isFinished)) {
                throw new IllegalStateException("this manager already publishes stream " + stream);
            }
            byStream.put(stream, publisher);
            unclosed.add(publisher);
            for (Session session : shared.connections().all()) {
                ((PeerSubscribers) session.outbound()).published(publisher.outflow);
            }
        });
        return publisher;
    }

    /** Closes them all by one deadline, and returns what went wrong. */
    public List<TidegateException> close(Deadline deadline) {
        shared.loop().call(() -> closed = true);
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

    public Holds holds() {
        return holds;
    }

    /** Includes one that is still draining after another has taken over its stream's name. */
    public List<Statistics.OfPublication> statistics() {
        return unclosed.stream()
                .map(publisher -> publisher.outflow.statistics())
                .sorted(Comparator.comparing(Statistics.OfPublication::stream))
                .toList();
    }

    SendMemory memory() {
        return shared.memory();
    }

    List<Outflow> all() {
        return byStream.values().stream().map(publisher -> publisher.outflow).toList();
    }

    List<Outflow> matching(String pattern) {
        if (StreamNames.isPattern(pattern)) {
            return all().stream()
                    .filter(outflow -> StreamNames.matches(pattern, outflow.stream))
                    .toList();
        }
        Publisher<?> publisher = byStream.get(pattern);
        return publisher == null ? List.of() : List.of(publisher.outflow);
    }

    /** Tells a subscriber that may have misspelt its stream what there is. */
    String hint() {
        String names = byStream.keySet().stream().limit(HINTED).collect(Collectors.joining(", "));
        return byStream.isEmpty()
                ? "it publishes nothing yet"
                : "it publishes " + names + (byStream.size() > HINTED ? " and more" : "");
    }

    private void forget(Publisher<?> publisher) {
        byStream.remove(publisher.stream(), publisher);
        unclosed.remove(publisher);
    }
}
