package io.tidegate.internal.publish;

import io.tidegate.ClosedException;
import io.tidegate.Statistics;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.connection.Connections;
import io.tidegate.internal.failure.FailureLog;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Signal;
import io.tidegate.internal.notice.Notices;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.settings.Wishes;
import io.tidegate.internal.statistics.Figures;
import io.tidegate.internal.wire.EventFrame;
import io.tidegate.internal.wire.PagePool;
import io.tidegate.internal.wire.WireFormat;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state of one publication, whatever its event type. Submitting threads and the loop share it, so {@link #lock}
 * guards it and everything that it leads to. Whoever holds that lock may take a connection's write lock, never the
 * other way round, and never waits.
 */
final class Outflow {
    /** What all publications of a manager use. */
    record Shared(
            Loop loop,
            Connections connections,
            SendMemory memory,
            WireFormat.Own formats,
            PagePool pages,
            Notices notices) {}

    final Shared shared;
    final String stream;
    final Class<?> type;
    final AttrList settings;
    final Packer<?> packer;
    final long identity = Wishes.newIdentity();
    final PublicationLock lock = new PublicationLock();
    final Signal changed = new Signal();
    final Failures failures = new Failures();
    final Roster roster = new Roster(this);
    final Retained retained;

    long sequence;
    boolean ended;
    boolean closed;

    /** Completed once every feed has room. */
    private @Nullable CompletableFuture<@Nullable Void> room;

    Outflow(Shared shared, String stream, Class<?> type, AttrList settings, Packer<?> packer) {
        this.shared = shared;
        this.stream = stream;
        this.type = type;
        this.settings = settings;
        this.packer = packer;
        this.retained = new Retained(settings.get(Keys.RETAIN), shared);
    }

    /** Makes a change under the lock, and wakes those who wait for one. */
    void change(Runnable change) {
        lock.lock();
        try {
            change.run();
        } finally {
            unlockChanged();
        }
    }

    void unlockChanged() {
        CompletableFuture<@Nullable Void> due = null;
        if (room != null
                && (isFinished()
                        || roster.broken != null
                        || roster.lacking(Feed::hasRoom).isEmpty())) {
            due = room;
            room = null;
        }
        lock.unlock();
        changed.raise();
        if (due != null) {
            shared.notices.complete(due, null);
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

    CompletableFuture<@Nullable Void> whenRoom() {
        lock.lock();
        try {
            room = room != null ? room : new CompletableFuture<>();
            return room.copy();
        } finally {
            unlockChanged();
        }
    }

    Statistics.OfPublication statistics() {
        return read(() -> new Figures.PublicationRow(
                stream,
                sequence,
                ended,
                Stream.of(roster.feeds).map(Feed::statistics).toList()));
    }

    // The rest needs the lock.

    boolean isFinished() {
        return ended || closed;
    }

    /** Takes no more events, and tells the subscribers so once they have the rest. */
    void finish(boolean end) {
        ended |= end && !closed;
        closed |= !end;
        roster.review();
        for (Feed feed : roster.feeds) {
            feed.pump();
        }
    }

    void checkOpen() {
        if (closed) {
            throw new ClosedException("the publication of stream " + stream + " is closed");
        }
    }

    /** Throws unless an event may be submitted. Asks each feed whether it wants it, and returns one that has no room. */
    @Nullable
    Feed blocker(Object event, AttrList attributes) {
        checkOpen();
        if (ended) {
            throw new IllegalStateException("stream " + stream + " has been ended");
        }
        if (roster.broken != null) {
            throw FailureLog.rethrown(roster.broken, 0);
        }
        for (Feed feed : roster.feeds) {
            feed.wanted = feed.wants(event, attributes);
            if (feed.wanted && !feed.hasRoom()) {
                return feed;
            }
        }
        return null;
    }

    /** Returns whether the event that {@link #blocker} was asked about has been rejected by every filter. */
    boolean isUnwanted() {
        for (Feed feed : roster.feeds) {
            if (feed.wanted) {
                return false;
            }
        }
        return roster.feeds.length > 0 && !retained.isWanted();
    }

    /** Numbers that event, and gives it, as a parcel or else as a frame, to the feeds that want it. */
    long hand(@Nullable Parcel parcel, ByteBuffer frame) {
        long number = ++sequence;
        if (parcel != null) {
            parcel.number(number);
            retained.add(parcel);
        } else {
            EventFrame.putSequence(frame, 0, number);
            retained.add(frame);
        }
        for (Feed feed : roster.feeds) {
            if (!feed.wanted) {
                feed.pass();
            } else if (parcel != null) {
                feed.take(parcel);
            } else {
                feed.take(frame, 0, number);
            }
        }
        return number;
    }
}
