package io.tidegate.tests.rules;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static io.tidegate.tests.support.Shape.KIB;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Block;
import io.tidegate.ClosedException;
import io.tidegate.ConnectionManager;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.tests.support.Rig;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The program's threads, against each other and the network loop. */
interface ThreadChecks {
    record Table(Map<String, String> cells) {}

    @Test
    default void aSubmitterThatWaitsForTheProgramsLockHoldsUpNobodyElse(Rig rig) {
        var origin = new Origin(rig, "");
        Publication<Table> tables = origin.manager.publish("tables", Table.class);
        ConnectionManager manager = rig.manager("");
        Subscription<Table> reader =
                manager.subscribe("tables", Table.class).from(origin.contact).open();
        var taker = new Taker(origin.subscriber(manager));
        tables.submit(new Table(Map.of()));
        assertThat(reader.next(PATIENCE).cells()).isEmpty();
        Map<String, String> cells = Collections.synchronizedMap(new HashMap<>(Map.of("unit", "kelvin")));
        var submitter = new Thread(() -> tables.submit(new Table(cells)));

        // On a thread of its own, so that a deadlock fails the test.
        CompletableFuture<Void> holder = CompletableFuture.runAsync(
                () -> {
                    synchronized (cells) {
                        submitter.start();
                        patiently().until(() -> submitter.getState() == Thread.State.BLOCKED);
                        origin.submit(3);
                        origin.awaitHandled();
                        ConnectionManager third = rig.manager("");
                        third.subscribe("tables", Table.class)
                                .from(origin.contact)
                                .onEvent(table -> {});
                        assertThat(third.statistics(origin.contact).publications())
                                .hasSize(2);
                    }
                },
                Taker::onNewThread);

        assertThat(holder).succeedsWithin(PATIENCE);
        assertThat(reader.next(PATIENCE).cells()).containsEntry("unit", "kelvin");
        assertThat(taker.sequences()).containsExactly(1L, 2L, 3L);
    }

    /** A job as it is read by a program whose constructor takes a while. */
    record SlowJob(long number, Block body) {
        static final AtomicReference<Runnable> MEANWHILE = new AtomicReference<>();

        public SlowJob {
            MEANWHILE.getAndSet(null).run();
            body.getByte(0);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {100, MIB})
    default void aCloseLeavesAnEventThatIsBeingReadItsBlocksAndThenFreesThem(int bodyBytes, Rig rig) {
        var origin = new Origin(rig, "");
        ConnectionManager manager = rig.manager(PlaceChecks.NAMED);
        Subscription<SlowJob> subscription = manager.subscribe(Origin.STREAM, SlowJob.class)
                .from(origin.contact)
                .open();
        SlowJob.MEANWHILE.set(() -> assertThat(CompletableFuture.runAsync(subscription::close, Taker::onNewThread))
                .succeedsWithin(PATIENCE));
        origin.submit(1, 0, bodyBytes);

        assertThat(subscription.next(PATIENCE).number()).isEqualTo(1);

        assertThat(manager.statistics().receiveMemoryUsed()).isZero();
        var successor = new Taker(origin.subscriber(manager));
        origin.publication.end();
        successor.assertEndsWith(1, 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100, 20_000})
    default void aCloseThatRacesNextSkipsNoEventAndLeaksNoBlock(int bodyBytes, Rig rig) {
        var origin = new Origin(rig, "piggyback-limit=4KiB");
        ConnectionManager manager = rig.manager(PlaceChecks.NAMED);
        List<Seen> seen = Collections.synchronizedList(new ArrayList<>());
        long last = 0;

        for (int round = 0; round < 60; round++) {
            Subscription<Job> subscription = origin.subscriber(manager).open();
            last = origin.submit(30, 0, bodyBytes);
            var taking = new CompletableFuture<Void>();
            CompletableFuture<Void> closed = taking.thenRunAsync(subscription::close, Taker::onNewThread);
            assertThatThrownBy(() -> {
                        while (subscription.next(PATIENCE) != null) {
                            seen.add(Seen.of(subscription.info()));
                            taking.complete(null);
                        }
                    })
                    .isInstanceOf(ClosedException.class);
            assertThat(closed).succeedsWithin(PATIENCE);
        }
        var finisher = new Taker(origin.subscriber(manager));
        origin.publication.end();
        assertThat(finisher.awaitEnd()).isEmpty();
        origin.awaitHandled();

        seen.addAll(finisher.seen());
        assertThat(seen).allMatch(event -> event.missed() == 0);
        assertThat(seen.stream().map(Seen::sequence).distinct()).isEqualTo(Seen.range(1, last));
        assertThat(seen.stream().filter(event -> !event.redelivered()).map(Seen::sequence))
                .doesNotHaveDuplicates();
        // A collection would free a leaked block in the end, so only pulls that were under way get any time.
        if (bodyBytes > 4 * KIB) {
            patiently().until(() -> manager.statistics().receiveMemoryUsed() == 0);
        }
        assertThat(manager.statistics().receiveMemoryUsed()).isZero();
    }
}
