package io.tidegate.tests.logs;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ConnectionManager;
import io.tidegate.LogReader;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Sizes that need a JVM of their own, with a small heap. It prints the times that docs/reference/performance.md gives.
 */
@Tag("long")
class LargeLogTest {
    private static final int KEYS = 1_000_000;

    @TempDir
    Path folder;

    record Value(String key, long value) {}

    @Test
    @Timeout(900)
    void aLogOfTenGibibytesIsWrittenOpenedAndSearchedOnASmallHeap() {
        run("-Xmx64m", "write");
        assertThat(run("-Xmx64m", "seek")).contains("all found");
    }

    @Test
    void aMillionKeysStayWithinTheirBound() {
        assertThat(run("-Xmx1300m", "keys")).contains("all found");
    }

    private String run(String heap, String what) {
        try (Child child = Child.java(LargeLogTest.class, what, folder.toString())
                .jvmOption(heap)
                .start()) {
            assertThat(child.awaitExit(Duration.ofMinutes(12))).as("%s", child).isZero();
            System.out.print(child.out());
            return child.out();
        }
    }

    public static void main(String[] args) {
        Path log = Path.of(args[1]);
        try (ConnectionManager manager = ConnectionManager.open()) {
            switch (args[0]) {
                case "write" -> write(manager, log);
                case "seek" -> seek(manager, log);
                default -> keys(manager);
            }
        }
    }

    private static void write(ConnectionManager manager, Path log) {
        Publication<Sample> events =
                manager.publish("s", Sample.class, AttrList.empty().with("log", log));
        byte[] array = new byte[1000];
        LongStream.rangeClosed(1, (10L << 30) / 1040).forEach(id -> events.submit(new Sample(id, "k", array, null)));
    }

    private static void seek(ConnectionManager manager, Path log) {
        Publication<Sample> events = timed(
                "opening",
                () -> manager.publish("s", Sample.class, AttrList.empty().with("log", log)));
        for (long id : new long[] {events.lastSequence() / 3, events.lastSequence() - 1}) {
            assertThat(first(manager, id).id()).isEqualTo(id);
            try (LogReader<Sample> reader =
                    manager.readLog(log, Sample.class, AttrList.parse("start=" + (id - 500_000)))) {
                assertThat(first(manager, reader.nextTime().orElseThrow()).id()).isBetween(id - 600_000, id - 500_000);
            }
        }
        System.out.println("all found");
    }

    private static Sample first(ConnectionManager manager, Object start) {
        return timed("start=" + start, () -> {
            try (Subscription<Sample> subscription = manager.subscribe(
                            "s", Sample.class, AttrList.parse("start=" + start))
                    .open()) {
                return subscription.next(PATIENCE);
            }
        });
    }

    private static void keys(ConnectionManager manager) {
        Publication<Value> values = manager.publish("v", Value.class, AttrList.parse("key=key, retain=1"));
        long before = heapInUse();
        for (long round = 1; round <= 3; round++) {
            for (int key = 0; key < KEYS; key++) {
                values.submit(new Value("key-" + (KEYS + key), round));
            }
        }
        values.end();
        long each = (heapInUse() - before) / KEYS;
        System.out.println(each + " bytes for each key");
        int keyBytes = 11;
        int recordBytes = 40;
        assertThat(each).isLessThanOrEqualTo(256 + keyBytes + recordBytes);
        Subscription<Value> late = manager.subscribe("v", Value.class).open();
        for (int key = 0; key < KEYS; key++) {
            assertThat(late.next(PATIENCE)).isEqualTo(new Value("key-" + (KEYS + key), 3));
        }
        System.out.println("all found");
    }

    private static long heapInUse() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    private static <R> R timed(String what, Supplier<R> work) {
        long start = System.nanoTime();
        R result = work.get();
        System.out.println(what + ": " + (System.nanoTime() - start) / 1_000_000 + " ms");
        return result;
    }
}
