package io.tidegate.tests.pinned;

import static io.tidegate.tests.support.Rig.PATIENCE;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** What the recorded publisher did. It dials, and the subscriber listens. */
final class Story {
    static final String STREAM = "readings";
    static final int BLOCK_BYTES = 1001;
    static final Instant AT = Instant.parse("2001-02-03T04:05:06.000000007Z");

    record Place(short floor, boolean indoors) {}

    record Reading(
            String sensor, Instant at, double value, Place place, Map<String, Long> counts, List<Block> samples) {}

    private Story() {}

    static AttrList settings(Path key) {
        return AttrList.parse("transport=socket, piggyback-limit=512").with(Key.text("key-file"), key.toString());
    }

    static byte[] samples() {
        var bytes = new byte[BLOCK_BYTES];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) (i % 251);
        }
        return bytes;
    }

    /** Publishes two inline events and one to be pulled, ends the stream and closes. */
    static void publish(AttrList settings, Contact subscriber) {
        try (var manager = ConnectionManager.open(settings);
                Block block = manager.allocate(BLOCK_BYTES)) {
            Publication<Reading> readings = manager.publish(STREAM, Reading.class);
            readings.connect(subscriber);
            block.put(0, samples());
            var place = new Place((short) -2, true);
            readings.submit(
                    new Reading("Zürich", AT, 21.5, place, Map.of("ticks", 1L << 40), List.of()),
                    AttrList.parse("unit=celsius, origin={rack=r4}")
                            .with(Key.text("tags").list(), List.of("a", "b")));
            readings.submit(new Reading(null, null, -0.25, null, Map.of(), List.of()));
            long last = readings.submit(
                    new Reading("probe", AT, 3, place, Map.of(), List.of(block)), AttrList.parse("unit=raw"));
            readings.awaitHandled(last, PATIENCE);
            readings.end();
        }
    }
}
