package io.tidegate.internal.store;

import io.tidegate.internal.settings.LogKeep;
import io.tidegate.spi.Body;
import io.tidegate.spi.Segment;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The one writer of a log: it appends events, begins new segments and deletes old ones. Times are in microseconds since
 * 1970, and never go back. One thread at a time uses it, and after a failure only abandons and closes it.
 */
public final class StoreWriter implements Closeable {
    /** Opening and seeking walk one segment. */
    private static final long LARGEST_SEGMENT = 64L << 20;

    private static final long SMALLEST_SEGMENT = 4096;
    /** What is kept is within one such part of the limit. */
    private static final int PARTS_OF_LIMIT = 8;

    private final LogFolder folder;
    private final Closeable lock;
    private final LogKeep keep;
    private final Map<String, PlacesFile.Position> places;
    private final ByteBuffer buffer = SegmentWriter.newBuffer();
    private final BitSet described = new BitSet();
    /** The segments before the current one, by first sequence. Sizes and times are known only under a limit. */
    private final TreeMap<Long, Finished> finished = new TreeMap<>();

    private SegmentWriter segment;
    private long finishedBytes;
    private long next;
    private long lastSynced;
    private long time;
    private long firstTime;
    private long lastEventTime;
    private boolean endsInGap;
    private boolean marked;

    /** None of its events is later than {@code time}. */
    private record Finished(long size, long time) {}

    private StoreWriter(LogFolder folder, Closeable lock, String stream, LogKeep keep, long identity)
            throws IOException {
        this.folder = folder;
        this.lock = lock;
        this.keep = keep;
        NavigableSet<Long> segments = SegmentHeader.list(folder);
        PlacesFile known = PlacesFile.read(folder);
        if (segments.isEmpty() && known != null) {
            throw new IOException("its events have been deleted, but not its file " + PlacesFile.NAME
                    + "; restore them, or delete that too to begin a new log");
        } else if (segments.isEmpty()) {
            var first = new SegmentHeader(identity, 1, 0, stream);
            folder.replace(first.fileName(), first.toBytes());
            segments.add(1L);
        } else {
            folder.sync(); // a process that was killed may have left that undone
        }
        LogTail tail = LogTail.find(folder, segments.last());
        if (!tail.segment().stream().equals(stream)) {
            throw new IOException("it holds stream " + tail.segment().stream() + ", not " + stream
                    + "; give each stream a folder of its own");
        }
        if (known != null) {
            known.check(tail.segment().identity(), tail.next() - 1);
        }
        places = known == null ? Map.of() : known.places();
        listFinished(segments, tail.segment());
        segment = new SegmentWriter(folder, tail.segment(), tail.end(), buffer);
        next = tail.next();
        lastSynced = next - 1;
        time = tail.time();
        firstTime = tail.firstTime();
        lastEventTime = time;
        endsInGap = tail.endsInGap();
        marked = tail.marked();
    }

    /** Opens a log, and cuts off a torn tail; or begins one with this identity. */
    public static StoreWriter open(LogFolder folder, String stream, LogKeep keep, long identity) throws IOException {
        Closeable lock = folder.lock();
        try {
            return new StoreWriter(folder, lock, stream, keep, identity);
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    public long identity() {
        return segment.header.identity();
    }

    /** Returns the sequence of the oldest event that is kept, or else of the next. */
    public long firstSequence() {
        return finished.isEmpty() ? segment.header.first() : finished.firstKey();
    }

    /** Returns the places as they were when it was opened. */
    public Map<String, PlacesFile.Position> placesAtOpening() {
        return places;
    }

    /** Replaces the places, and notes with them what is synced. This is allowed after a failure. */
    public void savePlaces(Map<String, PlacesFile.Position> now) throws IOException {
        new PlacesFile(identity(), lastSynced, now).write(folder);
    }

    public long lastSequence() {
        return next - 1;
    }

    /** Returns the sequence of the last event that {@link #abandon} would leave. */
    public long lastSynced() {
        return lastSynced;
    }

    /** Sets the time of what follows, for which it may begin a new segment. */
    public void advanceTo(long now) throws IOException {
        time = Math.max(time, now);
        long largest = Math.max(SMALLEST_SEGMENT, Math.min(keep.bytes() / PARTS_OF_LIMIT, LARGEST_SEGMENT));
        boolean due = segment.size() >= largest || time - firstTime > keep.micros() / PARTS_OF_LIMIT;
        // A gap stays in the segment of the event after it, where a reader that starts with that event finds it.
        if (due && next > segment.header.first() && !endsInGap) {
            roll();
        }
    }

    public void appendGap(long missed, long restarts) throws IOException {
        append(Entry.GAP, numbers(2 * Long.BYTES).putLong(missed).putLong(restarts));
        endsInGap = true;
    }

    /** Returns whether the records that follow may have this format id. */
    public boolean isDescribed(int format) {
        return described.get(format);
    }

    public void describe(int format, byte[] description) throws IOException {
        append(
                Entry.FORMAT,
                numbers(Long.BYTES + description.length).putLong(format).put(description));
        described.set(format);
    }

    /** Appends a run of records; or one, with the parts that lie outside it. */
    public void append(ByteBuffer page, int from, int bytes, int count, @Nullable Body body) throws IOException {
        firstTime = next == segment.header.first() ? time : firstTime;
        segment.begin(
                body == null ? Entry.EVENTS : Entry.LARGE,
                next,
                count,
                time,
                bytes,
                bytes + (body == null ? 0 : body.length()));
        segment.add(page, from, bytes);
        if (body != null) {
            for (Segment piece : body.segments()) {
                segment.add(piece.slab().buffer(), piece.offset(), piece.length());
            }
        }
        segment.end();
        next += count;
        lastEventTime = time;
        endsInGap = false;
        marked = false;
    }

    public void sync() throws IOException {
        segment.sync();
        lastSynced = next - 1;
    }

    /** Says in the file that all before is synced, so that later damage to it is never taken for a torn tail. */
    public void markSynced() throws IOException {
        if (!marked) {
            sync();
            append(Entry.MARK, numbers(0));
            segment.sync();
            marked = true;
        }
    }

    /** Deletes the oldest segments while they are beyond either limit. */
    public void expire(long now) throws IOException {
        while (!finished.isEmpty()) {
            Finished oldest = finished.firstEntry().getValue();
            if (finishedBytes + segment.size() <= keep.bytes() && now - oldest.time <= keep.micros()) {
                return;
            }
            folder.delete(SegmentHeader.fileName(finished.firstKey()));
            folder.sync(); // or a crash could bring this one back and not the next
            finished.pollFirstEntry();
            finishedBytes -= oldest.size;
        }
    }

    /** Cuts off what was not synced, which also frees its room on a full disk. */
    public void abandon() throws IOException {
        segment.cutUnsynced();
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            segment.close();
        }
    }

    private void append(int kind, ByteBuffer content) throws IOException {
        segment.begin(kind, next, 0, time, content.capacity(), content.capacity());
        segment.add(content, 0, content.capacity());
        segment.end();
    }

    private static ByteBuffer numbers(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private void roll() throws IOException {
        sync();
        var header = new SegmentHeader(identity(), next, lastEventTime, segment.header.stream());
        folder.replace(header.fileName(), header.toBytes());
        SegmentWriter full = segment;
        segment = new SegmentWriter(folder, header, header.size(), buffer);
        finished.put(full.header.first(), new Finished(full.size(), lastEventTime));
        finishedBytes += full.size();
        full.close();
        described.clear();
        marked = true;
    }

    private void listFinished(NavigableSet<Long> segments, SegmentHeader last) throws IOException {
        long until = last.time();
        for (long first : segments.headSet(last.first(), false).descendingSet()) {
            if (keep.equals(LogKeep.EVERYTHING)) {
                finished.put(first, new Finished(0, until));
                continue;
            }
            try (LogFolder.File file = folder.openToRead(SegmentHeader.fileName(first))) {
                finished.put(first, new Finished(file.size(), until));
                finishedBytes += file.size();
                until = SegmentHeader.read(file, first).time();
            }
        }
    }
}
