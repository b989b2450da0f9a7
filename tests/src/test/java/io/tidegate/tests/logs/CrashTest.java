package io.tidegate.tests.logs;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ConnectionManager;
import io.tidegate.EventInfo;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Whole managers on a disk that fails, each killed at a random step, and most with their host. */
class CrashTest {
    private static final int LOGS = 50;
    private static final int CRASHES_EACH = 20;
    private static final Path LOG = Path.of("log");

    private final PrintStream err = System.err;

    @BeforeEach
    void silenceTheLog() {
        System.setErr(new PrintStream(OutputStream.nullOutputStream()));
    }

    @AfterEach
    void restoreTheLog() {
        System.setErr(err);
    }

    @Test
    @Timeout(600)
    void nothingThatWasConfirmedOrSeenIsLostOrRenumberedInAThousandCrashes() {
        long cut = 0;
        for (int seed = 0; seed < LOGS; seed++) {
            var story = new Story(seed);
            IntStream.range(0, CRASHES_EACH).forEach(crash -> story.liveAndCrash());
            story.finish();
            cut += story.cut;
        }
        assertThat(cut).as("crashes that cut off submitted events").isGreaterThan(LOGS);
    }

    private static final class Story {
        private final SplittableRandom random;
        private final SimulatedDisk disk;
        private final boolean expires;
        private final AttrList settings;
        /** The id that each sequence was last given to, and the last sequence that has been confirmed or seen. */
        private final Map<Long, Long> ids = new HashMap<>();

        private long promised;
        private long submitted;
        private long lastId;
        /** The named subscriber's: the last that it has seen. */
        private long seen;

        long cut;

        Story(int seed) {
            random = new SplittableRandom(seed);
            disk = new SimulatedDisk(seed);
            expires = seed % 2 == 0;
            settings = AttrList.parse("log=log, log.keep=" + (expires ? "64KiB" : "4MiB"));
        }

        void liveAndCrash() {
            try (ConnectionManager manager = disk.open("close-timeout=0s")) {
                disk.dieAfter(random.nextInt(random.nextBoolean() ? 12 : 80));
                live(manager);
            } catch (TidegateException e) {
                assertThat(e).hasMessageContaining("the process is dead");
            }
            if (random.nextInt(4) > 0) {
                disk.crashHost();
            }
        }

        void finish() {
            try (ConnectionManager manager = disk.open("")) {
                Publication<Sample> events = reopen(manager);
                NavigableMap<Long, Long> stored = Sample.read(manager, LOG, "");
                assertThat(ids).containsAllEntriesOf(stored);
                assertThat(List.copyOf(stored.keySet()))
                        .isEqualTo(Sample.range(expires ? stored.firstKey() : 1, events.lastSequence()));
                Subscription<Sample> subscription = subscribe(manager);
                events.end();
                for (Sample event = subscription.next(PATIENCE); event != null; event = subscription.next(PATIENCE)) {
                    check(event, subscription.info());
                }
                assertThat(seen).isEqualTo(events.lastSequence());
            }
        }

        private void live(ConnectionManager manager) {
            Publication<Sample> events = reopen(manager);
            Subscription<Sample> subscription = subscribe(manager);
            for (int round = 0; round < 1000; round++) {
                for (int i = random.nextInt(1, 6); i > 0; i--) {
                    int blockBytes = random.nextInt(40) == 0 ? 70_000 : random.nextInt(8) == 0 ? 700 : 0;
                    submitted = Sample.submit(
                            manager,
                            events,
                            ++lastId,
                            "k",
                            random.nextInt(300),
                            expires ? Math.min(blockBytes, 9000) : blockBytes);
                    assertThat(submitted).as("a new sequence").isGreaterThan(promised);
                    ids.put(submitted, lastId);
                    disk.micros.addAndGet(random.nextInt(200));
                }
                if (random.nextInt(3) > 0) {
                    events.awaitStored(submitted, PATIENCE);
                    promised = submitted;
                }
                for (Sample event = subscription.poll(Duration.ZERO);
                        event != null;
                        event = subscription.poll(Duration.ZERO)) {
                    check(event, subscription.info());
                }
            }
            throw new AssertionError("the process never died");
        }

        private Publication<Sample> reopen(ConnectionManager manager) {
            Publication<Sample> events = manager.publish("s", Sample.class, settings);
            assertThat(events.lastSequence()).isBetween(promised, submitted);
            cut += events.lastSequence() < submitted ? 1 : 0;
            return events;
        }

        private static Subscription<Sample> subscribe(ConnectionManager manager) {
            return manager.subscribe("s", Sample.class, AttrList.parse("subscriber=reader, start=earliest"))
                    .open();
        }

        private void check(Sample event, EventInfo info) {
            long sequence = info.sequence();
            assertThat(event.checkedId()).isEqualTo(ids.get(sequence));
            if (sequence <= seen) {
                assertThat(info.redelivered()).as("a repeat is flagged").isTrue();
            } else if (!expires) {
                assertThat(sequence).isEqualTo(seen + 1);
            }
            seen = Math.max(seen, sequence);
            promised = Math.max(promised, sequence);
        }
    }
}
