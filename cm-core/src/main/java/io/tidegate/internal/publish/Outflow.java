package io.tidegate.internal.publish;

import io.tidegate.ClosedException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.connection.Connections;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Signal;
import io.tidegate.internal.loop.SpinLock;
import io.tidegate.internal.text.FailureLog;
import io.tidegate.internal.wire.PagePool;
import io.tidegate.internal.wire.WireFormat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state of one publication, whatever its event type. Submitting threads and the loop share it, so {@link #lock}
 * guards it and everything that it leads to. Whoever holds that lock may take a connection's write lock, never the
 * other way round, and never waits.
 */
final class Outflow {
    /** The most that a subscriber may have queued, unless the publication sets {@code queue} itself. */
    static final long DEFAULT_CEILING = 64L << 20;

    /** With no subscriber there is no link to ask. */
    private static final int NO_LINK_LIMIT = 64 * 1024;

    /** What all publications of a manager use. */
    record Shared(Loop loop, Connections connections, SendMemory memory, WireFormat.Own formats, PagePool pages) {}

    final Shared shared;
    final String stream;
    final AttrList settings;
    final @Nullable WireFormat fixedFormat;
    final SpinLock lock = new SpinLock();
    final Signal changed = new Signal();
    final Failures failures = new Failures();
    final List<Invitation> invitations = new ArrayList<>();

    Feed[] feeds = new Feed[0];
    long sequence;
    boolean ended;
    boolean closed;

    /** The largest event that every subscriber takes inline. */
    int inlineLimit = NO_LINK_LIMIT;

    /** The only feed, if events can be encoded straight into its link. */
    @Nullable
    Feed sole;

    /** Why the last subscriber that could not take this stream refused it, until a caller is told. */
    @Nullable
    TidegateException refusal;

    /** Why a subscriber that this publication dialled is gone. */
    @Nullable
    TidegateException broken;

    Outflow(Shared shared, String stream, AttrList settings, @Nullable WireFormat fixedFormat) {
        this.shared = shared;
        this.stream = stream;
        this.settings = settings;
        this.fixedFormat = fixedFormat;
    }

    /** Makes a change under the lock, and wakes those who wait for one. */
    void change(Runnable change) {
        lock.lock();
        try {
            change.run();
        } finally {
            lock.unlock();
            changed.raise();
        }
    }

    /** Looks at the state under the lock. */
    <R> R read(Supplier<R> reading) {
        lock.lock();
        try {
            return reading.get();
        } finally {
            lock.unlock();
        }
    }

    // The rest needs the lock.

    boolean isFinished() {
        return ended || closed;
    }

    void add(Feed feed) {
        feeds = Arrays.copyOf(feeds, feeds.length + 1);
        feeds[feeds.length - 1] = feed;
        feed.channel.open(fixedFormat);
        feed.pump();
        review();
    }

    void remove(Feed feed) {
        feeds = Stream.of(feeds).filter(other -> other != feed).toArray(Feed[]::new);
        review();
    }

    /** Takes no more events, and tells the subscribers so once they have the rest. */
    void finish(boolean end) {
        ended |= end && !closed;
        closed |= !end;
        review();
        for (Feed feed : feeds) {
            feed.pump();
        }
    }

    /** Works out again what is derived from the feeds and the invitations. */
    void review() {
        inlineLimit = Stream.of(feeds)
                .mapToInt(feed -> feed.channel.session.piggybackLimit())
                .min()
                .orElse(NO_LINK_LIMIT);
        broken = invitations.stream()
                .map(Invitation::absence)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        sole = feeds.length == 1 && !isFinished() && broken == null ? feeds[0] : null;
    }

    void checkOpen() {
        if (closed) {
            throw new ClosedException("the publication of stream " + stream + " is closed");
        }
    }

    /** Throws unless an event may be submitted, and returns a subscriber that has no room for it, if any. */
    @Nullable
    Feed blocker() {
        checkOpen();
        if (ended) {
            throw new IllegalStateException("stream " + stream + " has been ended");
        }
        if (broken != null) {
            throw FailureLog.rethrown(broken, 0);
        }
        for (Feed feed : feeds) {
            if (!feed.hasRoom()) {
                return feed;
            }
        }
        return null;
    }

    int subscribers() {
        return (int) Stream.of(feeds).filter(feed -> feed.channel.accepted).count();
    }

    /** Returns the feeds for which a condition does not hold yet. */
    List<Feed> lacking(Predicate<Feed> condition) {
        return Stream.of(feeds).filter(condition.negate()).toList();
    }
}
