package io.tidegate.tests.rules;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.DeadlineException;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Rig;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What holds memory, and what gives it up. */
interface MemoryChecks {
    int MIB = 1 << 20;

    @Test
    default void aStalledViewerOfARelayDoesNotStopWhatTheRelayReceives(Rig rig) {
        var origin = new Origin(rig, "");
        ConnectionManager relay = rig.manager("memory.receive=4MiB, close-timeout=0s");
        Publication<Job> onward = relay.publish("onward", Job.class);
        rig.manager("overflow=drop-oldest, pull.rate=1KiB")
                .subscribe("onward", Job.class)
                .from(rig.listen(relay))
                .open();
        var forwarder = new Taker(Mode.HANDLER, origin.subscriber(relay), (job, info) -> onward.submit(job));

        origin.submit(20, 0, MIB);
        origin.publication.end();

        forwarder.assertEndsWith(1, 20);
    }

    @Test
    default void retainedBlocksThatWereReceivedDoNotGiveWayForSendMemory(Rig rig) {
        var origin = new Origin(rig, "");
        ConnectionManager relay = rig.manager("memory.send=1MiB");
        Publication<Job> onward = relay.publish("onward", Job.class, AttrList.parse("retain=10"));
        var forwarder = new Taker(Mode.HANDLER, origin.subscriber(relay), (job, info) -> onward.submit(job));
        origin.submit(3, 0, MIB);
        origin.publication.end();
        forwarder.assertEndsWith(1, 3);

        try (Block all = relay.allocate(MIB)) {
            assertThatThrownBy(() -> relay.allocate(all.length(), Duration.ZERO))
                    .isInstanceOf(DeadlineException.class);
        }

        var late = new Taker(rig.manager("").subscribe("onward", Job.class).from(rig.listen(relay)));
        onward.end();
        late.assertEndsWith(1, 3);
    }

    @Test
    default void eventsWaitBehindADeadLetterThatHasNoRoom(Rig rig) {
        var origin = new Origin(rig, "");
        ConnectionManager manager = rig.manager("");
        manager.publish("letters", Job.class);
        var letters = rig.manager("queue=1")
                .subscribe("letters", Job.class)
                .from(rig.listen(manager))
                .open();
        var failing = new Taker(
                Mode.HANDLER,
                manager.subscribe(Origin.STREAM, Job.class, AttrList.parse("dead-letter=letters"))
                        .from(origin.contact),
                (job, info) -> {
                    throw new IllegalStateException("planned");
                });

        origin.submit(10);
        failing.awaitSeen(2);
        patiently().during(MOMENT).until(() -> failing.seen().size() == 2);

        for (long number = 1; number <= 10; number++) {
            assertThat(letters.next(PATIENCE).number()).isEqualTo(number);
        }
        letters.acknowledge();
    }

    @Test
    default void anEventThatEveryFilterRejectsNeedsNoMemory(Rig rig) {
        record Frame(long number, byte[] pixels) {}
        ConnectionManager manager = rig.manager("memory.send=1MiB");
        Publication<Frame> frames = manager.publish("frames", Frame.class);
        var wanted = rig.manager("")
                .subscribe("frames", Frame.class)
                .from(rig.listen(manager))
                .where("number != 2")
                .open();
        frames.submit(new Frame(1, new byte[0]));

        try (Block all = manager.allocate(MIB)) {
            assertThat(frames.trySubmit(new Frame(2, new byte[(int) all.length() / 2])))
                    .isEqualTo(2);
        }
        frames.submit(new Frame(3, new byte[0]));

        assertThat(List.of(wanted.next(PATIENCE).number(), wanted.next(PATIENCE).number()))
                .containsExactly(1L, 3L);
        assertThat(frames.statistics().get(0).filtered()).isOne();
    }

    @Test
    default void theQueueBoundsBlocksThatGoInline(Rig rig) {
        var origin = new Origin(rig, "");
        origin.subscriber("queue=1MiB").open();

        int accepted = 0;
        try (Block body = origin.manager.allocate(30_000)) {
            while (accepted < 1000 && origin.publication.trySubmit(new Job(0, new byte[0], body)) != 0) {
                accepted++;
            }
        }

        assertThat(accepted).isEqualTo(35);
    }

    @Tag("long")
    @Test
    default void aSubscriberThatWasCutOffAndNeverClosesKeepsNothingOfTheStream(Rig rig) {
        var origin = new Origin(rig, "");
        origin.subscriber("overflow=disconnect, queue=1KiB").open();
        origin.submit(1000, 0, 8);
        origin.awaitNoSubscriber();
        long before = usedHeap();

        origin.submit(200_000, 0, 8);

        patiently().until(() -> usedHeap() - before < 4 * MIB);
    }

    private static long usedHeap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
