package io.tidegate.internal.store;

import java.io.IOException;
import java.util.List;

/**
 * Where a log's last whole entry ends. A crash may leave anything after what was synced, in any order; but each entry says
 * how much that was, so a fault before there is damage. Immutable.
 *
 * @param end the offset in the last segment
 * @param next the sequence of the next event
 * @param time that of the last entry
 * @param firstTime that of the segment's first event, if it has one
 * @param endsInGap whether a gap follows the last event
 * @param marked whether the file itself says that all its events are synced
 */
record LogTail(
        SegmentHeader segment, long end, long next, long time, long firstTime, boolean endsInGap, boolean marked) {
    /** Finds the tail, and changes nothing but that the file is synced: a process that was killed has left that undone. */
    static LogTail find(LogFolder folder, long lastSegment) throws IOException {
        try (var reader = new SegmentReader(folder, lastSegment, null)) {
            long size = reader.size();
            reader.sync();
            return walk(reader, size, knownSynced(reader, size));
        }
    }

    private static long knownSynced(SegmentReader reader, long size) throws IOException {
        long synced = 0;
        for (long offset = reader.header.size(); offset + Entry.HEADER <= size; ) {
            if (reader.readHeader(offset)) {
                synced = Math.max(synced, reader.entry.synced);
                offset += reader.entry.size();
            } else {
                offset += Long.BYTES;
            }
        }
        return synced;
    }

    /** The content of what was synced is left for its readers to check, as one block may be of any size. */
    private static LogTail walk(SegmentReader reader, long size, long synced) throws IOException {
        SegmentHeader header = reader.header;
        Entry entry = reader.entry;
        long end = header.size();
        long next = header.first();
        long time = header.time();
        long firstTime = time;
        boolean gap = false;
        long lastEvent = -1;
        while (reader.readHeader(end)
                && entry.first == next
                && end + entry.size() <= size
                && (end < synced || reader.readContent(List.of()))) {
            firstTime = next == header.first() ? entry.time : firstTime;
            gap = entry.kind == Entry.GAP || (gap && entry.count == 0);
            lastEvent = entry.count > 0 ? end : lastEvent;
            next += entry.count;
            time = entry.time;
            end += entry.size();
        }
        if (end < synced) {
            throw reader.damaged("the entry of event " + next + " fails its check");
        }
        return new LogTail(header, end, next, time, firstTime, gap, lastEvent < synced);
    }
}
