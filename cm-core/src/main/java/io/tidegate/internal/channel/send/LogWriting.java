package io.tidegate.internal.channel.send;

import io.tidegate.TidegateException;
import io.tidegate.internal.format.Codecs;
import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.log.Gaps;
import io.tidegate.internal.log.LogPosition;
import io.tidegate.internal.loop.Timer;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.store.Disks;
import io.tidegate.internal.store.LogFaults;
import io.tidegate.internal.store.PlacesFile;
import io.tidegate.internal.store.StoreWriter;
import io.tidegate.internal.task.Worker;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows a publication's log onto the disk, as one more cursor. Its worker takes all that has been flushed, writes it with
 * no lock held, and syncs once. So the batches grow with the load. The cursor lock guards what the worker does not own.
 */
final class LogWriting {
    /** How far submitters may be ahead of the disk. Large events count against {@code memory.send} too. */
    private static final long AHEAD_BYTES = 16L << 20;
    /** Events that are flushed within this time are stored with the time of the last. */
    private static final long MOMENT_MICROS = 100;

    private static final long UPKEEP_NANOS = 250_000_000;
    /** While events keep coming, the places are saved at least this often, for their note of how far those have come. */
    private static final int UPKEEPS_PER_NOTE = 8;

    /** The last event that is synced, and the first that is kept. From any thread. */
    volatile long stored;

    volatile long first;
    /** Whether the stream is finished and all that will be stored of it is; and whether its files are closed too. */
    volatile boolean complete;

    volatile boolean shut;
    volatile @Nullable TidegateException failure;

    private final PublishedStream stream;
    private final OpenedLog opened;
    private final StoredPlaces places;
    private final LongSupplier clock;
    private final boolean expires;
    private final Worker worker;
    private final Timer upkeep;
    private List<Moment> moments = new ArrayList<>();
    private long flushed;
    private boolean upkeepDue = true;
    private long storedAtUpkeep;
    private boolean unmarked;
    private int upkeeps;
    private boolean closing;
    private volatile long writtenIndex;
    private volatile long writtenOffset;

    // The worker's.
    private final StoreWriter writer;
    private final LogPosition<LargeEvent> next;

    /** The events up to {@code end} were flushed between two times. */
    private static final class Moment {
        final long from;
        long time;
        long end;

        Moment(long from) {
            this.from = from;
        }
    }

    /** One turn's work. {@code places} is set if they are to be saved, as of that change: before the events if that is urgent. */
    private record Batch(
            List<Moment> moments,
            @Nullable Map<String, PlacesFile.Position> places,
            long change,
            boolean urgent,
            boolean upkeep,
            boolean quiet,
            @Nullable Gaps lastGaps,
            boolean last) {}

    LogWriting(PublishedStream stream, OpenedLog opened, StoredPlaces places, Disks disks) {
        this.stream = stream;
        this.opened = opened;
        this.places = places;
        clock = disks.clock();
        writer = opened.writer();
        next = stream.log.start();
        first = writer.firstSequence();
        flushed = writer.lastSequence();
        stored = flushed;
        storedAtUpkeep = flushed;
        writtenIndex = flushed;
        expires = Keys.logKeep(stream.settings).micros() != Long.MAX_VALUE;
        worker = new Worker(disks.threads(), this::work);
        upkeep = stream.host.loop().timer(() -> stream.change(this::lookAtUpkeep, false));
    }

    /** In the loop, once the stream is published. */
    void start() {
        upkeep.set(UPKEEP_NANOS);
        worker.request();
    }

    /** Notes the time of what has been appended, and has it written. */
    void follow() {
        long end = stream.log.endIndex();
        if (end > flushed) {
            long now = clock.getAsLong();
            if (moments.isEmpty() || now - moments.get(moments.size() - 1).from > MOMENT_MICROS) {
                moments.add(new Moment(now));
            }
            Moment moment = moments.get(moments.size() - 1);
            moment.time = now;
            moment.end = end;
            flushed = end;
            worker.request();
        } else if (stream.isFinished() && !complete) {
            worker.request();
        }
    }

    void savePlacesNow() {
        worker.request();
    }

    /** Returns the first index that it needs of the stream's log. */
    long floor() {
        return writtenIndex;
    }

    long roomUntil() {
        return writtenOffset + AHEAD_BYTES;
    }

    /** Has the rest written, and the files closed. */
    void close() {
        closing = true;
        worker.request();
    }

    private void lookAtUpkeep() {
        if (!closing) {
            upkeep.set(UPKEEP_NANOS);
            upkeepDue |= places.update() || expires || unmarked;
            if (upkeepDue) {
                worker.request();
            }
        }
    }

    private Batch takeBatch() {
        follow();
        boolean quiet = closing || (upkeepDue && flushed == storedAtUpkeep);
        boolean notes = (unmarked || !moments.isEmpty()) && (quiet || (upkeepDue && ++upkeeps % UPKEEPS_PER_NOTE == 0));
        boolean saves = ((upkeepDue || closing) && places.update()) || notes || places.isUrgent();
        var batch = new Batch(
                moments,
                saves ? places.copy() : null,
                places.changes(),
                places.isUrgent(),
                upkeepDue,
                quiet,
                stream.isFinished() ? stream.lastGaps : null,
                closing);
        storedAtUpkeep = upkeepDue ? flushed : storedAtUpkeep;
        unmarked = !quiet && (unmarked || !moments.isEmpty());
        moments = new ArrayList<>();
        upkeepDue = false;
        return batch;
    }

    // The rest runs on the worker.

    private void work() {
        if (shut) {
            return;
        }
        Batch batch = stream.read(this::takeBatch);
        TidegateException trouble = attempt(batch);
        if (batch.last) {
            shutFiles();
        }
        stream.change(() -> {
            if (batch.places != null) {
                if (trouble == null) {
                    places.saved(batch.change);
                } else {
                    places.notSaved(batch.change, trouble);
                }
            }
            complete |= batch.lastGaps != null;
            shut = batch.last;
            stream.pumpAll();
        });
        stream.changed.raise();
    }

    /** Returns the failure, if there is one. */
    private @Nullable TidegateException attempt(Batch batch) {
        try {
            if (failure == null) {
                store(batch);
            } else if (batch.places != null) {
                writer.savePlaces(batch.places);
            }
            return null;
        } catch (IOException | RuntimeException | Error e) {
            TidegateException why = LogFaults.cannot("write", opened.folder(), e);
            if (failure == null) {
                fail(why, e);
            }
            return why;
        }
    }

    /** A new place is saved first, so that no event is ever stored for a subscriber whose place could be lost. */
    private void store(Batch batch) throws IOException {
        if (batch.places != null && batch.urgent) {
            writer.savePlaces(batch.places);
        }
        for (Moment moment : batch.moments) {
            while (next.index() < moment.end && next.hasNext()) {
                writer.advanceTo(moment.time);
                writeRun(moment.end);
            }
        }
        if (batch.lastGaps != null) {
            writeGap(batch.lastGaps);
        }
        if (!batch.moments.isEmpty()) {
            stream.reviewSoon(); // which frees the memory, for submitters to fill during the sync
        }
        writer.sync();
        stored = writer.lastSequence();
        if (batch.upkeep && expires) {
            writer.advanceTo(clock.getAsLong());
        }
        if (batch.quiet) {
            writer.markSynced();
        }
        if (batch.places != null && (!batch.urgent || batch.quiet)) {
            writer.savePlaces(batch.places);
        }
        writer.expire(clock.getAsLong());
        first = writer.firstSequence();
    }

    private void writeRun(long end) throws IOException {
        writeGap(next.gaps());
        ByteBuffer page = next.page();
        int records = next.runRecords();
        int bytes = next.runBytes();
        if (stream.fixedFormat == null || records > end - next.index()) {
            records = (int) Math.min(records, end - next.index());
            bytes = 0;
            for (int i = 0; i < records; i++) {
                long word = page.getLong(next.at() + bytes);
                describe(EventRecord.format(word));
                bytes += EventRecord.room(word);
            }
        } else {
            describe(stream.fixedFormat.id);
        }
        LargeEvent large = next.body();
        writer.append(page, next.at(), bytes, records, large == null ? null : large.body);
        next.advance(records, bytes);
        writtenOffset = next.offset();
        writtenIndex = next.index();
        if (large != null) {
            stream.reviewSoon();
        }
    }

    private void describe(int format) throws IOException {
        if (!writer.isDescribed(format)) {
            writer.describe(format, Codecs.toBytes(stream.formats.get(format).format));
        }
    }

    private void writeGap(Gaps totals) throws IOException {
        Gaps told = next.told();
        if (!totals.equals(told)) {
            writer.appendGap(totals.missed() - told.missed(), totals.restarts() - told.restarts());
            next.tellGaps(totals);
        }
    }

    /** A sync that has failed may have dropped the pages, so it is never tried again. */
    private void fail(TidegateException why, Throwable cause) {
        try {
            writer.abandon();
        } catch (IOException e) {
            why.addSuppressed(e);
        }
        stream.change(() -> {
            stored = writer.lastSynced();
            failure = new TidegateException(
                    why.getMessage() + "; stream " + stream.name + " is stored up to event " + stored
                            + ", and takes no more until it is published again",
                    cause);
            writtenIndex = Long.MAX_VALUE;
            stream.logFailed(failure);
        });
    }

    private void shutFiles() {
        try {
            writer.close();
        } catch (IOException e) {
            stream.change(() -> stream.failures.log(LogFaults.cannot("close", opened.folder(), e)));
        }
    }
}
