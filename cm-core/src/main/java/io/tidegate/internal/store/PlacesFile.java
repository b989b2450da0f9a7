package io.tidegate.internal.store;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.NoSuchFileException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The file that holds a log's named places, and how far its events had come, by which the loss of the last is noticed. It is replaced whole. Immutable.
 *
 * <pre>
 * "TIDEGPLC" | version u32 | count u32 | identity u64 | stored u64 |
 * (handled u64 | sent u64 | filter u64 | name bytes u32 | name)... | CRC u64
 * </pre>
 */
public record PlacesFile(long identity, long stored, Map<String, Position> places) {
    static final String NAME = "places";

    private static final byte[] MAGIC = "TIDEGPLC".getBytes(US_ASCII);
    private static final int HEADER = 32;
    private static final int LONGEST = 128 << 20;

    /**
     * One place.
     *
     * @param handled every event up to this sequence is
     * @param sent no later event has been, to whoever had the place
     */
    public record Position(long handled, long sent, long filter) {
        /** Returns what stands for a {@code where} expression, which is 0 for none. */
        public static long filterOf(String where) {
            ByteBuffer text = UTF_8.encode(where);
            return (long) text.limit() << 32 | Entry.checksum(text, 0, text.limit());
        }
    }

    /** Throws unless it belongs to a log that has all the events which it knows of. */
    void check(long logIdentity, long last) throws IOException {
        if (identity != logIdentity) {
            throw new IOException("its file " + NAME + " belongs to another log");
        } else if (last < stored) {
            throw new IOException("events " + (last + 1) + " to " + stored
                    + " were stored and are missing: its last file is cut short or gone."
                    + " Restore that; or delete the file " + NAME
                    + " to go on without them, which gives their sequences out again");
        }
    }

    /** Returns null if there is none. */
    static @Nullable PlacesFile read(LogFolder folder) throws IOException {
        ByteBuffer in;
        try (LogFolder.File file = folder.openToRead(NAME)) {
            in = ByteBuffer.allocate((int) Math.min(file.size(), LONGEST)).order(ByteOrder.LITTLE_ENDIAN);
            file.read(in, 0);
        } catch (NoSuchFileException none) {
            return null;
        }
        int end = in.clear().capacity() - Long.BYTES;
        if (end < HEADER || in.getLong(end) != Entry.checksum(in, 0, end)) {
            throw LogFaults.damaged(
                    NAME, 0, "it fails its check; without it, named subscribers would begin as new ones");
        } else if (in.getInt(8) != SegmentHeader.VERSION) {
            throw LogFaults.otherVersion(NAME, in.getInt(8));
        }
        Map<String, Position> places = new LinkedHashMap<>();
        in.position(HEADER);
        for (int left = in.getInt(12); left > 0; left--) {
            var position = new Position(in.getLong(), in.getLong(), in.getLong());
            byte[] name = new byte[in.getInt()];
            in.get(name);
            places.put(new String(name, UTF_8), position);
        }
        return new PlacesFile(in.getLong(16), in.getLong(24), places);
    }

    public void write(LogFolder folder) throws IOException {
        int bytes = places.keySet().stream()
                .mapToInt(name -> 28 + name.getBytes(UTF_8).length)
                .sum();
        ByteBuffer out = ByteBuffer.allocate(HEADER + bytes + Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        out.put(MAGIC)
                .putInt(SegmentHeader.VERSION)
                .putInt(places.size())
                .putLong(identity)
                .putLong(stored);
        places.forEach((name, position) -> {
            byte[] text = name.getBytes(UTF_8);
            out.putLong(position.handled)
                    .putLong(position.sent)
                    .putLong(position.filter)
                    .putInt(text.length)
                    .put(text);
        });
        folder.replace(NAME, out.putLong(Entry.checksum(out, 0, out.position())).flip());
    }
}
