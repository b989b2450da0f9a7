package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.SubscriberStatistics;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.tests.support.Rig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Under overload every event is accounted for, and the account is what the subscriber saw. */
interface OverflowChecks {
    int ROUNDS = 3;
    int BURST = 500;

    @ParameterizedTest
    @CsvSource({
        "block, SMALL, 1", "block, SMALL, 2", "block, BLOCK, 2",
        "drop-oldest, SMALL, 1", "drop-oldest, SMALL, 2", "drop-oldest, BLOCK, 2",
        "latest, SMALL, 1", "latest, SMALL, 2", "latest, BLOCK, 2"
    })
    default void theCountsAddUpAtEveryMomentAndMatchWhatTheSubscriberSaw(
            String policy, Cargo cargo, int every, Rig rig) {
        var source = new Source(Source.manager(rig, ""), cargo);
        var recorder = new Recorder();
        subscribe(rig, rig.listen(source.manager), "queue=8KiB, overflow=" + policy, every, recorder);

        int refusals = 0;
        var auditor = new Auditor(source.publication);
        try (auditor) {
            for (int round = 0; round < ROUNDS; round++) {
                recorder.stall();
                for (int i = 0; i < BURST; i++) {
                    if (!source.trySubmit()) {
                        refusals++;
                        recorder.resume();
                        source.submit(1);
                    }
                    Auditor.assertAddsUp(source.account());
                    assertThat(source.account().delivered()).isLessThanOrEqualTo(recorder.count());
                }
                recorder.resume();
            }
            patiently().until(() -> source.account().queued() == 0);
        }

        SubscriberStatistics account = source.account();
        assertThat(account.submitted()).isEqualTo(ROUNDS * BURST);
        assertThat(account.filtered()).isEqualTo(ROUNDS * BURST - ROUNDS * BURST / every);
        assertThat(account.delivered()).isEqualTo(recorder.count());
        assertThat(account.dropped()).isEqualTo(recorder.missed());
        long previous = 0;
        for (Seen event : recorder.events()) {
            assertThat(event.number())
                    .as("%s after %d", event, previous)
                    .isEqualTo(previous + every * (event.missed() + 1));
            previous = event.number();
        }
        assertThat(previous).as("the last event").isEqualTo(source.last());
        boolean lossless = policy.equals("block");
        assertThat(refusals > 0).as("the publisher was held up").isEqualTo(lossless);
        assertThat(account.dropped() == 0).as("nothing was dropped").isEqualTo(lossless);
    }

    @ParameterizedTest
    @CsvSource({"SMALL, 1", "SMALL, 2", "BLOCK, 2"})
    default void aSubscriberThatOverflowsIsDisconnectedAndToldWhyWhileOthersGoOn(Cargo cargo, int every, Rig rig) {
        var source = new Source(Source.manager(rig, ""), cargo);
        Contact contact = rig.listen(source.manager);
        var slow = Recorder.stalled();
        var fast = new Recorder();
        var cutOff = subscribe(rig, contact, "queue=8KiB, overflow=disconnect", every, slow);
        subscribe(rig, contact, "", 1, fast);
        source.submit(every);
        slow.awaitNumber(every);

        var auditor = new Auditor(source.publication);
        try (auditor) {
            source.submit(BURST);
            source.awaitHandled();
        }
        slow.resume();

        assertThatThrownBy(() -> cutOff.awaitEnd(PATIENCE))
                .isInstanceOf(TidegateException.class)
                .isNotInstanceOf(DeadlineException.class)
                .hasMessageContaining("overflow");
        assertThat(slow.numbers())
                .isEqualTo(Source.numbers(1, slow.count()).stream()
                        .map(n -> n * every)
                        .toList());
        assertThat(fast.numbers()).isEqualTo(Source.numbers(1, source.last()));
        assertThat(source.account().delivered()).isEqualTo(source.last());
    }

    @ParameterizedTest
    @CsvSource({"drop-oldest, SMALL", "drop-oldest, ARRAY", "drop-oldest, BLOCK", "latest, SMALL", "latest, BLOCK"})
    default void aStalledLossySubscriberHoldsUpNeitherSubmitNorAllocate(String policy, Cargo cargo, Rig rig) {
        // The blocks come to sixteen times what either end can hold.
        var source = new Source(Source.manager(rig, "memory.send=1MiB"), cargo);
        Contact contact = rig.listen(source.manager);
        var slow = Recorder.stalled();
        var fast = new Recorder();
        subscribe(rig, contact, "queue=16KiB, memory.receive=1MiB, overflow=" + policy, 1, slow);
        subscribe(rig, contact, "", 1, fast);

        source.submit(512);
        source.awaitHandled();

        assertThat(fast.numbers()).isEqualTo(Source.numbers(1, 512));
        assertThat(slow.count()).isLessThanOrEqualTo(1);
        assertThat(source.publication.statistics())
                .filteredOn(account -> account.dropped() > 0)
                .singleElement()
                .satisfies(account -> assertThat(account.name())
                        .startsWith(ProcessHandle.current().pid() + "@"));
        slow.resume();
        slow.awaitNumber(512);
        assertThat(slow.count() + slow.missed()).isEqualTo(512);
    }

    @Test
    default void latestSkipsStraightToTheNewestEvent(Rig rig) {
        var source = new Source(rig.manager(""), Cargo.SMALL);
        var recorder = Recorder.stalled();
        subscribe(rig, rig.listen(source.manager), "overflow=latest", 1, recorder);
        source.submit(1);
        recorder.awaitNumber(1);

        source.submit(999);
        recorder.resume();
        recorder.awaitNumber(1000);

        // One more may have been on its way.
        assertThat(recorder.numbers())
                .hasSizeLessThanOrEqualTo(3)
                .startsWith(1L)
                .endsWith(1000L);
    }

    /** Subscribes a new manager to the events whose number is a multiple of {@code every}. */
    private static Subscription<Item> subscribe(
            Rig rig, Contact contact, String settings, int every, Recorder recorder) {
        ConnectionManager manager = Source.manager(rig, settings);
        var builder = manager.subscribe(Source.STREAM, Item.class).from(contact);
        var subscription = (every == 1 ? builder : builder.where("number % " + every + " == 0")).onEvent(recorder);
        rig.onlyConnection(manager);
        return subscription;
    }
}
