package io.tidegate.internal.channel.send;

import io.tidegate.internal.log.EventLog;
import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.log.Gaps;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.store.LogFaults;
import io.tidegate.internal.store.StoreReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a log on disk for one {@link ReplayLog}. It belongs to the replayer's thread, and reads, checks and filters with no
 * lock held.
 */
final class ReplayReader {
    /** How much it reads in one step, before another subscriber has its turn. */
    private static final int STEP_BYTES = 128 * 1024;

    /** Set while a large event has no room in memory. For any thread. */
    volatile boolean waitsForMemory;

    private final ReplayLog target;
    private final PublishedStream stream;
    private final ReplayLog.Beginning beginning;
    private final StoreReader reader;
    private final StoredFormats formats;
    private boolean seeking;
    /** The sequences of the last values, once they are known, and how many of them are read. */
    private long @Nullable [] values;

    private int valuesRead;
    private long overtaken;
    /** The reader's totals when they were last looked at, and those of the gaps that are this subscriber's. */
    private Gaps seen = Gaps.NONE;

    private Gaps gaps = Gaps.NONE;

    ReplayReader(ReplayLog target, ReplayLog.Beginning beginning) {
        this.target = target;
        this.beginning = beginning;
        stream = target.stream;
        reader = new StoreReader(target.store.folder, beginning.after());
        formats = new StoredFormats(reader, stream.formats);
        seeking = beginning.time().isPresent();
    }

    /** Reads a little, if that is wanted, and has itself asked for again if more is. */
    void step() {
        try {
            if (target.closed) {
                reader.close();
            } else if (stream.read(target::wantsMore)) {
                read();
            }
        } catch (IOException | RuntimeException | Error e) {
            stream.change(() -> target.failed(LogFaults.cannot("read", target.store.folder, e)));
        }
    }

    private void read() throws IOException {
        // Once the writing is complete, its count is final. So that is read second.
        boolean complete = target.store.writing.complete;
        long stored = target.store.writing.stored;
        if (seeking) {
            seek(stored, complete);
        } else if (values == null && beginning.lastValues() > beginning.after()) {
            findValues(Math.min(beginning.lastValues(), stored));
        } else {
            readEvents(stored, complete);
        }
    }

    private void seek(long stored, boolean complete) throws IOException {
        boolean found = reader.seekTime(beginning.time().orElseThrow(), stored);
        seeking = !found && !complete;
        stream.change(() -> {
            if (!seeking) {
                target.located(reader.sequence() - 1);
            }
            target.advanced(reader.sequence() - 1, 0, gaps, false);
        });
    }

    private void findValues(long upTo) throws IOException {
        StoredKeys keys = target.store.replayer.keys();
        long[] found = keys.lastValues(upTo);
        if (found != null) {
            values = found;
            gaps = keys.evicted() > 0 ? gaps.plus(keys.evicted(), false) : gaps;
            skipToWanted();
        }
        stream.change(() -> target.advanced(
                found == null ? beginning.after() : reader.sequence() - 1,
                found == null ? 1 : found.length,
                gaps,
                false));
    }

    private void readEvents(long stored, boolean complete) throws IOException {
        long from = reader.sequence();
        boolean more = true;
        for (long bytes = 0; bytes < STEP_BYTES && !waitsForMemory && (more = reader.hasNext(stored, complete)); ) {
            noteGaps();
            bytes += reader.isLarge() ? readLarge() : readRun(stored);
            skipToWanted();
        }
        noteGaps();
        boolean end = complete && !more;
        // A review may say that memory could be free, so one after a step in vain would go round for ever.
        stream.change(
                () -> target.advanced(reader.sequence() - 1, valuesLeft(), gaps, end),
                !waitsForMemory || reader.sequence() > from);
    }

    private int readRun(long stored) throws IOException {
        ByteBuffer page = reader.page();
        int from = reader.at();
        long most = target.filter != null || valuesLeft() > 0 ? 1 : stored - reader.sequence() + 1;
        int records = (int) Math.min(reader.runRecords(), most);
        int end = from;
        for (int i = 0; i < records; i++) {
            end += adapt(page, end, reader.sequence() + i);
        }
        int bytes = end - from;
        if (target.filter == null || target.filter.passes(page, from, null)) {
            stream.lock();
            try {
                if (!target.closed) {
                    target.addRun(page, from, bytes, records, gaps);
                }
            } finally {
                stream.unlock();
            }
        }
        reader.advance(records, bytes);
        return bytes;
    }

    private long readLarge() throws IOException {
        long[] lengths = reader.partLengths();
        long epoch = stream.memory.epoch();
        List<PooledBlock> parts = stream.memory.tryAllocateForReplay(lengths);
        if (parts == null) {
            awaitMemory(epoch, LongStream.of(lengths).sum());
            return 0;
        }
        LargeEvent large;
        try {
            reader.readParts(PooledBlock.viewsToFill(parts));
            large = new LargeEvent(null, 0, List.copyOf(parts));
        } finally {
            parts.forEach(PooledBlock::close);
        }
        try {
            ByteBuffer page = reader.page();
            large.sequence = reader.sequence();
            adapt(page, 0, large.sequence);
            if (target.filter == null || target.filter.passes(page, 0, large)) {
                stream.change(
                        () -> {
                            if (!target.closed) {
                                target.add(page, 0, large, gaps);
                            }
                        },
                        false);
            }
        } finally {
            large.release();
        }
        reader.advance();
        return EventLog.BODY_CHARGE + large.body.length();
    }

    private void awaitMemory(long epoch, long bytes) {
        waitsForMemory = true;
        stream.memory.afterRelease(epoch, () -> {
            waitsForMemory = false;
            stream.change(target::pump, false);
        });
        stream.host
                .loop()
                .execute(() -> stream.registry.giveWay(
                        stream.memory.replayPool(),
                        Math.min(bytes, stream.memory.replayPool().cap())));
    }

    /** Gives a record this manager's format id, and the flag of a repeat if it may be one. Returns its room. */
    private int adapt(ByteBuffer page, int at, long sequence) throws IOException {
        long word = page.getLong(at);
        int format = formats.ownId(EventRecord.format(word));
        if (format != EventRecord.format(word)) {
            EventRecord.putFormat(page, at, format);
        }
        if (sequence <= beginning.repeats()) {
            EventRecord.markRedelivered(page, at);
        }
        return EventRecord.room(word);
    }

    /** Passes over what is not the last value of its key. */
    private void skipToWanted() throws IOException {
        long[] wanted = values;
        if (wanted != null && reader.sequence() <= beginning.lastValues()) {
            while (valuesRead < wanted.length && wanted[valuesRead] < reader.sequence()) {
                valuesRead++;
            }
            reader.skipTo(valuesRead < wanted.length ? wanted[valuesRead] : beginning.lastValues() + 1);
        }
    }

    private long valuesLeft() {
        return values == null || reader.sequence() > beginning.lastValues() ? 0 : values.length - valuesRead;
    }

    /** The gaps among the last values are no news: the subscriber was not there for those events. */
    @SuppressWarnings("ReferenceEquality") // totals that are the same object need no arithmetic
    private void noteGaps() {
        Gaps now = reader.gaps();
        if (now != seen && valuesLeft() == 0) {
            gaps = gaps.plus(now.missed() - seen.missed(), now.restarts() != seen.restarts());
        }
        seen = now;
        long deleted = reader.overtaken() - overtaken;
        overtaken += deleted;
        if (deleted > 0 && valuesLeft() == 0) {
            stream.change(() -> target.overtaken(deleted, reader.sequence()));
        }
    }
}
