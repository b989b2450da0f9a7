package io.tidegate.tests.logs;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.LogReader;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** An event whose bytes follow from its id. Its block may be null. */
record Sample(long id, String key, byte[] array, Block block) {
    static Sample of(long id) {
        return of(id, "k");
    }

    static Sample of(long id, String key) {
        return new Sample(id, key, bytes(id, 0), null);
    }

    static long submit(
            ConnectionManager manager, Publication<Sample> to, long id, String key, int arrayBytes, int blockBytes) {
        try (Block block = blockBytes == 0 ? null : manager.allocate(blockBytes, PATIENCE)) {
            if (block != null) {
                block.put(0, bytes(id, blockBytes));
            }
            return to.submit(new Sample(id, key, bytes(id, arrayBytes), block));
        }
    }

    static void submitRange(Publication<Sample> to, long first, long last) {
        LongStream.rangeClosed(first, last).forEach(id -> to.submit(of(id)));
    }

    static List<Long> range(long first, long last) {
        return LongStream.rangeClosed(first, last).boxed().toList();
    }

    /** Returns the id, having checked the bytes. */
    long checkedId() {
        var content = new byte[block == null ? 0 : (int) block.length()];
        if (block != null) {
            block.get(0, content);
        }
        assertThat(Arrays.equals(array, bytes(id, array.length)) && Arrays.equals(content, bytes(id, content.length)))
                .as("event %d is intact", id)
                .isTrue();
        return id;
    }

    /** Takes so many events with no gap, and returns their ids. */
    static List<Long> take(Subscription<Sample> from, long count) {
        List<Long> ids = new ArrayList<>();
        while (ids.size() < count) {
            ids.add(from.next(PATIENCE).checkedId());
            assertThat(from.info().missed())
                    .as("missed before %s", ids.get(ids.size() - 1))
                    .isZero();
            assertThat(from.info().restarted()).isFalse();
        }
        from.acknowledge();
        return ids;
    }

    /** Returns the ids in a log, by sequence. */
    static NavigableMap<Long, Long> read(ConnectionManager manager, Path log, String settings) {
        NavigableMap<Long, Long> ids = new TreeMap<>();
        try (LogReader<Sample> reader = manager.readLog(log, Sample.class, AttrList.parse(settings))) {
            for (Sample event = reader.next(); event != null; event = reader.next()) {
                ids.put(reader.sequence(), event.checkedId());
            }
        }
        return ids;
    }

    private static byte[] bytes(long id, int length) {
        var bytes = new byte[length];
        new SplittableRandom(id).nextBytes(bytes);
        return bytes;
    }
}
