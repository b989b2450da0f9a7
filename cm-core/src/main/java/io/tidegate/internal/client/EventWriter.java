package io.tidegate.internal.client;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.channel.send.LargeEvent;
import io.tidegate.internal.channel.send.PublishedStream;
import io.tidegate.internal.format.Codecs;
import io.tidegate.internal.format.Encoder;
import io.tidegate.internal.log.EventLog;
import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.loop.Flusher;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.loop.SpinLock;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.wire.WireFormat;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a publication's events into its log, and has them sent. It holds the <i>submit lock</i>, which the loop only
 * ever tries to take. Thread-safe.
 *
 * <p>An event of plain values is encoded in place, under that lock. Any other may run the program's collections,
 * converters and locks, so it is filtered and encoded in a {@link Draft} first, under none.
 *
 */
final class EventWriter<T> implements Flusher.BusyTarget {

    private static final int DRAFTS_KEPT = 16;

    /** Room beyond the last event's, for one that is a little longer, and for what is written in whole words. */
    private static final int SLACK = 64;

    /** A batch is flushed, and lets go of the lock, after about this much. */
    private static final int RUN_BYTES = 15 * 1024;

    /** How a submit waits for room. */
    interface Patience {
        /** Returns what waits for the stream to change from an epoch, or gives false if one submit must not. */
        LongPredicate beginWait();

        /** Leases a block for a value that is too long to go inline. */
        PooledBlock allocate(long length);
    }

    private final PublishedStream stream;
    private final EventLog<LargeEvent> log;
    private final Class<T> type;
    private final FlushPolicy.PauseTimer pauses;
    private final FlushPolicy policy;

    private final SpinLock lock = new SpinLock();
    private final List<Draft<T>> drafts = new CopyOnWriteArrayList<>();

    /** Set if events may be encoded in place. */
    private final @Nullable Encoder<T> encoder;

    private final int format;

    // Under the lock.
    private int lastRoom = EventRecord.HEADER;
    private boolean repeats;

    /** The loop's: how many events there were at its last flush. */
    private long seenCount;

    /** {@code flusher} returns what asks the loop to call {@link #flushBatch} at intervals. */
    EventWriter(
            PublishedStream stream,
            Class<T> type,
            LoopScheduler loop,
            FlushPolicy.PauseTimer pauses,
            Function<Flusher.BusyTarget, Runnable> flusher) {
        this.stream = stream;
        this.type = type;
        this.pauses = pauses;
        log = stream.log;
        Encoder<T> any = Codecs.encoder(type);
        WireFormat fixed = stream.fixedFormat;
        encoder = fixed != null && PlainTypes.isPlain(type) ? any : null;
        format = fixed == null ? 0 : fixed.id;
        policy = new FlushPolicy(loop, pauses, flusher.apply(this));
    }

    /** Appends an event if that takes nothing but encoding it in place, and returns its sequence; or else 0. */
    long tryInPlace(T event) {
        pauses.stop();
        Encoder<T> inPlace = encoder;
        if (inPlace == null) {
            return 0;
        }
        lock.lock();
        try {
            int most = EventRecord.HEADER + stream.inlineLimit();
            if (!admitsInPlace(most)) {
                return 0;
            }
            ByteBuffer page = log.claim(lastRoom + SLACK);
            long sequence = log.appendedCount() + 1;
            int length = encode(inPlace, event, page, log.claimedAt(), most, sequence);
            if (length < 0) {
                return 0;
            }
            log.commit(1, lastRoom, length);
            appended(false);
            return sequence;
        } finally {
            lock.unlock();
        }
    }

    /** Does the same for the next few events of a batch, flushes them, and returns whether there were any. */
    boolean tryRunInPlace(EventBatch<T> batch) {
        pauses.stop();
        Encoder<T> inPlace = encoder;
        if (inPlace == null) {
            return false;
        }
        lock.lock();
        try {
            int most = EventRecord.HEADER + stream.inlineLimit();
            return admitsInPlace(most) && appendRun(batch, inPlace, most);
        } finally {
            lock.unlock();
        }
    }

    private boolean appendRun(EventBatch<T> batch, Encoder<T> inPlace, int most) {
        ByteBuffer page = log.claim(lastRoom + SLACK);
        int start = log.claimedAt();
        long lastStart = start + Math.min(RUN_BYTES, stream.plainRoom());
        int at = start;
        int longest = 0;
        int count = 0;
        try {
            while (count < batch.remaining() && at < lastStart) {
                int length = encode(inPlace, batch.ahead(count), page, at, most, log.appendedCount() + count + 1);
                if (length < 0) {
                    break;
                }
                longest = Math.max(longest, length);
                at += lastRoom;
                count++;
            }
        } finally {
            // Also if an accessor has thrown, so that the batch stops at that very event.
            if (count > 0) {
                log.commit(count, at - start, longest);
                batch.advance(count, log.appendedCount());
                appended(true);
            }
        }
        return count > 0;
    }

    private boolean admitsInPlace(int most) {
        return stream.admitsPlainEvent() && !repeats && lastRoom <= most + Long.BYTES;
    }

    /** Writes a record into the claimed page, notes its room, and returns its length; or -1 if it does not fit. */
    private int encode(Encoder<T> inPlace, T event, ByteBuffer page, int at, int most, long sequence) {
        int limit = Math.min(page.capacity() - Long.BYTES, at + most);
        int end = inPlace.encode(event, page, at + EventRecord.HEADER, limit, List.of());
        if (end < 0) {
            return -1;
        }
        EventRecord.putSequence(page, at, sequence);
        lastRoom = EventRecord.finishAtEnd(page, at, EventRecord.word(end - at, 0, format));
        return end - at;
    }

    /** Appends an event for every subscriber that wants it, or for none. Returns 0 if it may not wait for room. */
    long write(T event, AttrList attributes, Patience patience) {
        pauses.stop();
        Draft<T> draft = borrow();
        try {
            draft.begin(attributes);
            LongPredicate wait = null;
            while (true) {
                long seen = stream.changed.epoch();
                stream.checkAdmits();
                draft.judge(event, attributes);
                long sequence = draft.isUnwanted(event) ? appendUnwanted(draft) : 0;
                if (sequence != 0) {
                    return sequence;
                }
                if (hasRoom(draft)) {
                    draft.encode(event, patience);
                    sequence = append(draft);
                    if (sequence != 0) {
                        return sequence;
                    }
                } else {
                    wait = wait != null ? wait : patience.beginWait();

                    if (!wait.test(seen)) {
                        return 0;
                    }
                }
            }
        } finally {
            draft.end();
        }
    }

    /** Has the next event, or the end, tell of a gap. */
    void reportGap(long missed, boolean restarted) {
        lock.lock();
        try {
            stream.checkUnfinished();
            log.setGaps(log.gaps().plus(missed, restarted));
        } finally {
            lock.unlock();
        }
    }

    void reportRepeat() {
        lock.lock();
        repeats = true;
        lock.unlock();
    }

    /** Takes no more events: the stream is ended, or else closed. */
    void finish(boolean end) {
        lock.lock();
        try {
            stream.finish(end);
        } finally {
            lock.unlock();
        }
    }

    /** For the loop. It ends the batching if the stream has paused. */
    @Override
    public boolean flushBatch() {
        long count = log.endIndex();
        boolean paused = count - seenCount < FlushPolicy.EVENTS_PER_LOOK && lock.tryLock();
        if (paused) {
            policy.endBatching();
            lock.unlock();
        }
        seenCount = count;
        stream.flush();
        return !paused;
    }

    /** What has been appended may take less of the credit, once it is sent, than it was reckoned at. */
    private boolean hasRoom(Draft<T> draft) {
        if (!stream.hasRoom() || !draft.hasRoom()) {
            stream.flush();
            stream.remeasure();
        }
        return stream.hasRoom() && draft.hasRoom();
    }

    private long appendUnwanted(Draft<T> draft) {
        lock.lock();
        try {
            stream.checkAdmits();
            if (!draft.appendUnwanted()) {
                return 0;
            }
            repeats = false;
            appended(false);
            return log.appendedCount();
        } finally {
            lock.unlock();
        }
    }

    private long append(Draft<T> draft) {
        lock.lock();
        try {
            stream.checkAdmits();
            if (!draft.isCurrent() || !stream.hasRoom() || !draft.hasRoom()) {
                return 0;
            }
            lastRoom = draft.append(repeats);
            repeats = false;
            appended(draft.isLarge());
            return log.appendedCount();
        } finally {
            lock.unlock();
        }
    }

    private void appended(boolean urgent) {
        if (urgent || policy.isDue(log.appendedOffset())) {
            policy.flushed(log.appendedOffset());
            stream.flush();
        }
        policy.submitted();
    }

    private Draft<T> borrow() {
        for (int i = 0; i < drafts.size(); i++) {
            if (drafts.get(i).tryBorrow()) {
                return drafts.get(i);
            }
        }
        var draft = new Draft<>(stream, type);
        draft.tryBorrow();
        if (drafts.size() < DRAFTS_KEPT) {
            drafts.add(draft);
        }
        return draft;
    }
}
