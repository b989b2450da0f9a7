package io.tidegate.internal.store;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The start of a segment, whose file is named for its first sequence. Immutable.
 *
 * <pre>
 * "TIDEGLOG" | version u32 | name bytes u32 | identity u64 | first u64 | time u64 | stream name, padded to 8 | CRC u64
 * </pre>
 *
 * @param identity the log's, for as long as it exists
 * @param time no earlier event is later than this, and none of its own is earlier; in microseconds since 1970
 */
record SegmentHeader(long identity, long first, long time, String stream) {
    static final int VERSION = 1;

    private static final long MAGIC = ByteBuffer.wrap("TIDEGLOG".getBytes(US_ASCII))
            .order(ByteOrder.LITTLE_ENDIAN)
            .getLong();
    private static final int NAME = 40;
    private static final int LONGEST_NAME = 1024;
    private static final Pattern FILE_NAME = Pattern.compile("[0-8][0-9]{18}\\.events");

    /** Returns the first sequences of a folder's segments. */
    static NavigableSet<Long> list(LogFolder folder) throws IOException {
        return folder.list().stream()
                .filter(FILE_NAME.asMatchPredicate())
                .map(name -> Long.parseLong(name, 0, name.indexOf('.'), 10))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    static String fileName(long first) {
        return String.format(Locale.ROOT, "%019d.events", first);
    }

    static SegmentHeader read(LogFolder folder, long first) throws IOException {
        try (LogFolder.File file = folder.openToRead(fileName(first))) {
            return read(file, first);
        }
    }

    static SegmentHeader read(LogFolder.File file, long first) throws IOException {
        ByteBuffer in = ByteBuffer.allocate(size(LONGEST_NAME)).order(ByteOrder.LITTLE_ENDIAN);
        file.read(in, 0);
        int nameBytes = in.getInt(12);
        if (in.getLong(0) == MAGIC && in.getInt(8) != VERSION) {
            throw LogFaults.otherVersion(fileName(first), in.getInt(8));
        }
        int end = size(nameBytes) - Long.BYTES;
        if (nameBytes < 0 || nameBytes > LONGEST_NAME || in.getLong(end) != Entry.checksum(in, 0, end)) {
            throw LogFaults.damaged(fileName(first), 0, "its header fails its check");
        } else if (in.getLong(24) != first) {
            throw new IOException("its file " + fileName(first) + " has been renamed from " + fileName(in.getLong(24)));
        }
        return new SegmentHeader(in.getLong(16), first, in.getLong(32), new String(in.array(), NAME, nameBytes, UTF_8));
    }

    String fileName() {
        return fileName(first);
    }

    int size() {
        return size(stream.getBytes(UTF_8).length);
    }

    ByteBuffer toBytes() {
        byte[] name = stream.getBytes(UTF_8);
        ByteBuffer out = ByteBuffer.allocate(size()).order(ByteOrder.LITTLE_ENDIAN);
        out.putLong(MAGIC)
                .putInt(VERSION)
                .putInt(name.length)
                .putLong(identity)
                .putLong(first)
                .putLong(time)
                .put(name);
        int end = out.capacity() - Long.BYTES;
        return out.putLong(end, Entry.checksum(out, 0, end)).clear();
    }

    private static int size(int nameBytes) {
        return NAME + (int) Entry.padded(nameBytes) + Long.BYTES;
    }
}
