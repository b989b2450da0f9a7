package io.tidegate.internal.store;

import io.tidegate.Format;
import io.tidegate.internal.format.Codecs;
import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.log.Gaps;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a log's records in order, beside its writer. It knows only the folder, and how far its caller says that the log
 * is stored. Damage is an {@link IOException} that names the place. One thread at a time uses it.
 */
public final class StoreReader implements Closeable {
    private final LogFolder folder;
    private final Map<Integer, Format> formats = new HashMap<>();
    private @Nullable SegmentReader segment;
    /** The next entry's offset and first sequence, and where the next segment was last seen to begin. */
    private long offset;

    private long following;
    private long nextSegment;
    /** The sequence of the next record. */
    private long wanted;
    /** The records in hand, from {@link #at} on. */
    private ByteBuffer page = ByteBuffer.allocate(0);

    private int at;
    private int left;
    private long formatChanges;
    private long overtaken;
    private Gaps gaps = Gaps.NONE;

    /** What a log holds, as far as it is stored. */
    public record Contents(String stream, long first, long last) {}

    /** Makes one that begins after a sequence. It opens nothing yet. */
    public StoreReader(LogFolder folder, long after) {
        this.folder = folder;
        wanted = after + 1;
    }

    /** Looks at a log that this process does not write. */
    public static Contents inspect(LogFolder folder) throws IOException {
        PlacesFile known = PlacesFile.read(folder); // first, as a writer may be going on
        NavigableSet<Long> segments = segments(folder);
        LogTail tail = LogTail.find(folder, segments.last());
        if (known != null) {
            known.check(tail.segment().identity(), tail.next() - 1);
        }
        return new Contents(tail.segment().stream(), segments.first(), tail.next() - 1);
    }

    /** Returns the sequence of the next record. */
    public long sequence() {
        return wanted;
    }

    /** Moves on to a sequence, with no gap for what lies between. */
    public void skipTo(long sequence) throws IOException {
        while (left > 0 && wanted < sequence) {
            advance();
        }
        if (wanted < sequence) {
            wanted = sequence;
            if (wanted >= nextSegment) {
                close();
            }
        }
    }

    /**
     * Moves to the first event at or after a time, and returns true; or else past {@code stored}. It must be the first
     * move, or follow another such.
     */
    public boolean seekTime(long micros, long stored) throws IOException {
        if (segment == null) {
            wanted = Math.max(wanted, lastSegmentBefore(micros));
        }
        while (nextEntry(stored, false)) {
            if (segment().entry.time >= micros) {
                return true;
            }
            pass();
            wanted = following;
            gaps = Gaps.NONE;
        }
        return false;
    }

    /**
     * Returns whether there is a next record among those up to {@code stored}. The methods about it need this first.
     *
     * @param finished whether nothing is being written, so that a gap after the last event is there to be found
     */
    public boolean hasNext(long stored, boolean finished) throws IOException {
        if (left == 0 && nextEntry(stored, finished)) {
            loadRecords();
        }
        return left > 0 && wanted <= stored;
    }

    public ByteBuffer page() {
        return page;
    }

    public int at() {
        return at;
    }

    /** Returns how many records follow one another in the page, from the next on. */
    public int runRecords() {
        return left;
    }

    /** Returns when the next record was submitted, in microseconds since 1970. */
    public long time() {
        return segment().entry.time;
    }

    /** Returns what was lost before the next record: by the stream's source, and by deletion ahead of this reader. */
    public Gaps gaps() {
        return gaps;
    }

    /** Returns how many of those were lost to deletion. */
    public long overtaken() {
        return overtaken;
    }

    public Format format(int id) throws IOException {
        Format format = formats.get(id);
        if (format == null) {
            throw segment().damaged("format " + id + " is not described");
        }
        return format;
    }

    /** Returns a number that changes whenever an id may have come to stand for another format. */
    public long formatChanges() {
        return formatChanges;
    }

    /** Returns whether the next record has parts that lie outside it. It is unchecked until they are read. */
    public boolean isLarge() {
        return segment().entry.kind == Entry.LARGE;
    }

    /** Returns the lengths of those parts. */
    public long[] partLengths() throws IOException {
        Entry entry = segment().entry;
        try {
            long[] lengths = EventRecord.partLengths(page, at);
            if (LongStream.of(lengths).sum() == entry.length - entry.headBytes) {
                return lengths;
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            // It is damage like any other.
        }
        throw failsCheck();
    }

    /** Fills buffers, each to its capacity, with as many of the first bytes of those parts; and checks the whole event. */
    public void readParts(List<ByteBuffer> targets) throws IOException {
        List<ByteBuffer> content = new ArrayList<>(targets);
        content.add(0, page);
        if (!segment().readContent(content)) {
            throw failsCheck();
        }
    }

    /** Moves past the next record. */
    public void advance() {
        advance(1, EventRecord.room(page.getLong(at)));
    }

    /** Moves past records of the run. */
    public void advance(int records, int bytes) {
        at += bytes;
        left -= records;
        wanted += records;
    }

    /** Closes its file. Reading on would open that again. */
    @Override
    public void close() throws IOException {
        SegmentReader open = segment;
        segment = null;
        left = 0;
        if (open != null) {
            open.close();
        }
    }

    /** Takes up the entry that holds the next record, and returns false if that is not stored. */
    private boolean nextEntry(long stored, boolean finished) throws IOException {
        while (wanted <= stored || finished) {
            SegmentReader reader = segment != null ? segment : open();
            Entry entry = reader.entry;
            boolean owed = wanted <= stored;
            if (!reader.readHeader(offset) || (!owed && entry.count > 0 && entry.first > stored)) {
                if (!nextSegment(reader, owed)) {
                    return false;
                }
            } else if (entry.first != following) {
                throw reader.damaged("event " + entry.first + " stands in place of event " + following);
            } else if (entry.count > 0 && entry.first + entry.count > wanted) {
                return owed;
            } else if (takeNote(reader, owed)) {
                pass();
            } else {
                return false;
            }
        }
        return false;
    }

    /** Reads an entry that is a format or a gap. Returns false if that is torn, as it may be beyond what is stored. */
    private boolean takeNote(SegmentReader reader, boolean owed) throws IOException {
        Entry entry = reader.entry;
        if (entry.count > 0) {
            return true;
        }
        int content = reader.readHead();
        ByteBuffer in = reader.buffer();
        if (content < 0 && owed) {
            throw reader.damaged("the entry before event " + entry.first + " fails its check");
        } else if (content >= 0 && entry.kind == Entry.FORMAT) {
            formats.put(
                    (int) in.getLong(content), Codecs.readFormat(in, content + Long.BYTES, content + entry.headBytes));
            formatChanges++;
        } else if (content >= 0 && entry.kind == Entry.GAP && entry.first >= wanted) {
            gaps = gaps.plus(in.getLong(content), in.getLong(content + Long.BYTES) > 0);
        }
        return content >= 0;
    }

    private void loadRecords() throws IOException {
        SegmentReader reader = segment();
        Entry entry = reader.entry;
        at = entry.kind == Entry.LARGE ? 0 : reader.readHead();
        ByteBuffer records = entry.kind == Entry.LARGE ? reader.copyHead() : reader.buffer();
        if (at < 0 || records == null) {
            throw failsCheck();
        }
        page = records;
        left = entry.count;
        long target = wanted;
        for (wanted = entry.first; wanted < target; ) {
            advance();
        }
        pass();
    }

    private void pass() {
        following += segment().entry.count;
        offset += segment().entry.size();
    }

    /** Goes on from where a segment has no further entry, and returns false at the log's end. */
    private boolean nextSegment(SegmentReader reader, boolean owed) throws IOException {
        NavigableSet<Long> segments = segments(folder);
        Long successor = segments.higher(reader.header.first());
        if (!owed && (successor == null || successor != following || offset != reader.size())) {
            return false;
        } else if (offset != reader.size()) {
            throw LogFaults.damaged(
                    reader.header.fileName(), offset, "the entry of event " + following + " fails its check");
        } else if (successor == null || (successor != following && segments.contains(reader.header.first()))) {
            throw new IOException("events " + following + (successor == null ? " and later" : " to " + (successor - 1))
                    + " are missing: its file " + reader.header.fileName() + " is cut short, or the next is gone");
        }
        if (open().header.identity() != reader.header.identity()) {
            throw new IOException("its files " + reader.header.fileName() + " and "
                    + segment().header.fileName() + " belong to different logs");
        }
        return true;
    }

    /** Opens the segment of the next record. If that has been deleted, there is a gap. */
    private SegmentReader open() throws IOException {
        for (long vanished = 0; ; ) {
            NavigableSet<Long> segments = segments(folder);
            long first = Objects.requireNonNullElse(segments.floor(wanted), segments.first());
            try {
                var opened = new SegmentReader(folder, first, segment);
                close();
                segment = opened;
                offset = opened.header.size();
                following = first;
                nextSegment = Objects.requireNonNullElse(segments.higher(first), Long.MAX_VALUE);
                overtaken += Math.max(0, first - wanted);
                gaps = first > wanted ? gaps.plus(first - wanted, false) : gaps;
                wanted = Math.max(wanted, first);
                formats.clear();
                formatChanges++;
                return opened;
            } catch (NoSuchFileException e) {
                if (vanished == first) {
                    throw e;
                }
                vanished = first;
            }
        }
    }

    /** Returns the first sequence of the last segment that no event at or after a time precedes. */
    private long lastSegmentBefore(long micros) throws IOException {
        List<Long> segments = List.copyOf(segments(folder));
        int low = 0;
        for (int high = segments.size() - 1; low < high; ) {
            int middle = (low + high + 1) >>> 1;
            if (timeBefore(segments.get(middle)) < micros) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return segments.get(low);
    }

    private long timeBefore(long first) throws IOException {
        try {
            return SegmentHeader.read(folder, first).time();
        } catch (NoSuchFileException deleted) {
            return Long.MIN_VALUE;
        }
    }

    private static NavigableSet<Long> segments(LogFolder folder) throws IOException {
        NavigableSet<Long> segments = SegmentHeader.list(folder);
        if (segments.isEmpty()) {
            throw new IOException("it has no file of events");
        }
        return segments;
    }

    private SegmentReader segment() {
        return Objects.requireNonNull(segment);
    }

    private IOException failsCheck() {
        Entry entry = segment().entry;
        return segment()
                .damaged(
                        entry.count == 1
                                ? "event " + entry.first + " fails its check"
                                : "events " + entry.first + " to " + (entry.first + entry.count - 1)
                                        + " fail their check");
    }
}
