package io.tidegate.internal.store;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.NoSuchFileException;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The file that holds a log's named places. It is replaced whole.
 *
 * <pre>
 * "TIDEGPLC" | version u32 | count u32 | identity u64 | (handled u64 | sent u64 | name bytes u32 | name)... | CRC u64
 * </pre>
 */
public final class PlacesFile {
    static final String NAME = "places";

    private static final byte[] MAGIC = "TIDEGPLC".getBytes(US_ASCII);
    private static final int HEADER = 24;
    private static final int LONGEST = 128 << 20;

    /**
     * One place.
     *
     * @param handled every event up to this sequence is
     * @param sent no later event has been, to whoever had the place
     */
    public record Position(long handled, long sent) {}

    private PlacesFile() {}

    public static Map<String, Position> read(LogFolder folder, long identity) throws IOException {
        ByteBuffer in;
        try (LogFolder.File file = folder.openToRead(NAME)) {
            in = ByteBuffer.allocate((int) Math.min(file.size(), LONGEST)).order(ByteOrder.LITTLE_ENDIAN);
            file.read(in, 0);
        } catch (NoSuchFileException none) {
            return Map.of();
        }
        int end = in.clear().capacity() - Long.BYTES;
        if (end < HEADER || in.getLong(end) != Entry.checksum(in, 0, end)) {
            throw LogFaults.damaged(
                    NAME, 0, "it fails its check; without it, named subscribers would begin as new ones");
        } else if (in.getInt(8) != SegmentHeader.VERSION) {
            throw LogFaults.otherVersion(NAME, in.getInt(8));
        } else if (in.getLong(16) != identity) {
            throw new IOException("its file " + NAME + " belongs to another log");
        }
        Map<String, Position> places = new LinkedHashMap<>();
        in.position(HEADER);
        for (int left = in.getInt(12); left > 0; left--) {
            var position = new Position(in.getLong(), in.getLong());
            byte[] name = new byte[in.getInt()];
            in.get(name);
            places.put(new String(name, UTF_8), position);
        }
        return places;
    }

    public static void write(LogFolder folder, long identity, Map<String, Position> places) throws IOException {
        int bytes = places.keySet().stream()
                .mapToInt(name -> 20 + name.getBytes(UTF_8).length)
                .sum();
        ByteBuffer out = ByteBuffer.allocate(HEADER + bytes + Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        out.put(MAGIC).putInt(SegmentHeader.VERSION).putInt(places.size()).putLong(identity);
        places.forEach((name, position) -> {
            byte[] text = name.getBytes(UTF_8);
            out.putLong(position.handled)
                    .putLong(position.sent)
                    .putInt(text.length)
                    .put(text);
        });
        folder.replace(NAME, out.putLong(Entry.checksum(out, 0, out.position())).flip());
    }
}
