package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.SubscriberStatistics;
import io.tidegate.Subscription;
import io.tidegate.tests.support.Rig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The members of a group share a stream, and nothing is lost with one of them. */
interface GroupChecks {
    @ParameterizedTest
    @EnumSource
    default void eachEventGoesToOneMemberOfEachGroupAndAllSeeTheEnd(Cargo cargo, Rig rig) {
        var source = new Source(Source.manager(rig, ""), cargo);
        Contact contact = rig.listen(source.manager);
        List<Recorder> workers = List.of(new Recorder(), new Recorder(), new Recorder());
        var archive = new Recorder();
        List<Subscription<Item>> members = new ArrayList<>();
        workers.forEach(worker -> members.add(join(rig, contact, "workers", worker)));
        members.add(join(rig, contact, "archive", archive));
        source.publication.awaitSubscribers(4, PATIENCE);

        var auditor = new Auditor(source.publication);
        try (auditor) {
            source.submit(300);
            source.awaitHandled();
        }
        assertThat(source.publication.statistics())
                .extracting(SubscriberStatistics::name, SubscriberStatistics::delivered)
                .containsExactlyInAnyOrder(tuple("group workers", 300L), tuple("group archive", 300L));
        source.publication.end();
        members.forEach(member -> member.awaitEnd(PATIENCE));

        assertThat(archive.numbers()).isEqualTo(Source.numbers(1, 300));
        assertThat(workers.stream().flatMap(worker -> worker.numbers().stream()).sorted())
                .isEqualTo(Source.numbers(1, 300));
        for (Recorder worker : workers) {
            assertThat(worker.numbers()).isNotEmpty().isSorted();
            assertThat(worker.events()).noneMatch(Seen::redelivered);
            assertThat(worker.missed()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"ARRAY", "BLOCK"})
    default void aBusyMemberHoldsAtMostTwoLargeEventsAndALateOneGetsTheRest(Cargo cargo, Rig rig) {
        var source = new Source(Source.manager(rig, ""), cargo);
        Contact contact = rig.listen(source.manager);
        var busy = Recorder.stalled();
        join(rig, contact, "workers", busy);
        source.submit(20);
        source.publication.end();
        busy.awaitNumber(1);

        var late = new Recorder();
        join(rig, contact, "workers", late);
        late.awaitNumber(20);
        busy.resume();
        source.awaitHandled();

        assertThat(busy.numbers()).hasSizeBetween(1, 2);
        assertThat(late.numbers()).isEqualTo(Source.numbers(busy.count() + 1, 20));
    }

    @Test
    default void whatASoleMemberHasNotBegunGoesToANewcomerThoughItsHandlerIsStuck(Rig rig) {
        var pair = rig.pair();
        Subscription<String> first =
                pair.receiver().subscribe("jobs", String.class).group("workers").open();
        Publication<String> jobs = pair.publish("jobs", String.class);
        List<String> all = IntStream.range(0, 2000).mapToObj(Integer::toString).toList();
        jobs.submitAll(all);
        List<String> seen = new ArrayList<>();
        while (seen.size() < 100) {
            seen.add(first.next(PATIENCE));
        }
        Rig.patiently()
                .until(() -> pair.receiver().statistics().subscriptions().get(0).received() == all.size());

        ConnectionManager other = rig.manager("");
        Subscription<String> second =
                other.subscribe("jobs", String.class).group("workers").open();
        jobs.connect(rig.listen(other));
        List<String> recalled = new ArrayList<>();
        while (!recalled.contains("1999")) {
            recalled.add(second.next(PATIENCE));
            assertThat(second.info().redelivered()).isFalse();
        }
        second.acknowledge();
        while (seen.size() + recalled.size() < all.size()) {
            seen.add(first.next(PATIENCE));
        }
        first.acknowledge();
        jobs.end();

        assertThat(first.next(PATIENCE)).isNull();
        assertThat(second.next(PATIENCE)).isNull();
        assertThat(seen).hasSizeLessThan(100 + 16).isEqualTo(all.subList(0, seen.size()));
        assertThat(recalled).isEqualTo(all.subList(seen.size(), all.size()));
        assertThat(pair.receiver().statistics().subscriptions().get(0).handled())
                .isEqualTo(seen.size());
    }

    @Test
    default void aStuckMemberThatRanAheadNeitherFillsTheGroupsQueueNorRepeatsAGap(Rig rig) {
        var pair = rig.pair("submit-timeout=" + PATIENCE.toSeconds() + "s", "queue=16KiB");
        Subscription<String> stuck =
                pair.receiver().subscribe("jobs", String.class).group("workers").open();
        Publication<String> jobs = pair.publish("jobs", String.class);
        jobs.submitAll(Collections.nCopies(300, "job"));
        IntStream.range(0, 100).forEach(i -> stuck.next(PATIENCE));
        jobs.reportGap(7, false);
        long last = 0;
        for (long sequence = jobs.trySubmit("job"); sequence != 0; sequence = jobs.trySubmit("job")) {
            last = sequence;
        }
        var missed = new AtomicLong();
        ConnectionManager other = rig.manager("queue=16KiB");
        Subscription<String> relief = other.subscribe("jobs", String.class)
                .group("workers")
                .onEvent((job, info) -> missed.addAndGet(info.missed()));
        jobs.connect(rig.listen(other));

        assertThat(jobs.submitAll(Collections.nCopies(3000, "job"))).isEqualTo(last + 3000);

        for (int i = 0; i < 100_000 && jobs.statistics().get(0).queued() > 0; i++) {
            if (stuck.poll(Duration.ofMillis(1)) != null) {
                missed.addAndGet(stuck.info().missed());
            }
        }
        relief.unsubscribe();
        jobs.submit("last");
        jobs.end();
        assertThat(stuck.next(PATIENCE)).isEqualTo("last");
        assertThat(missed.get() + stuck.info().missed()).isEqualTo(7);
        assertThat(stuck.next(PATIENCE)).isNull();
    }

    @ParameterizedTest
    @EnumSource
    default void whatALostMemberHadNotHandledGoesToAnotherFlagged(Dialler dialler, Rig rig) {
        var source = new Source(Source.manager(rig, ""), Cargo.BLOCK);
        var lost = new Recorder();
        var link =
                Relayed.open(rig, dialler, source, "", it -> it.group("workers").onEvent(lost));
        source.submit(3);
        source.awaitHandled();
        lost.stall();
        source.submit(1);
        lost.awaitNumber(4);
        var survivor = new Recorder();
        ConnectionManager other = Source.manager(rig, "");
        var subscription =
                other.subscribe(Source.STREAM, Item.class).group("workers").onEvent(survivor);
        source.publication.connect(rig.listen(other));
        source.submit(16);
        source.publication.end();
        patiently().until(() -> survivor.count() >= 15);

        link.relay().suspend();
        source.awaitHandled();
        subscription.awaitEnd(PATIENCE);
        lost.resume();

        assertThat(survivor.numbers()).containsExactlyInAnyOrderElementsOf(Source.numbers(4, 20));
        assertThat(survivor.events().stream().filter(Seen::redelivered).map(Seen::number))
                .contains(4L)
                .hasSizeLessThanOrEqualTo(2);
    }

    @Test
    default void eventsWaitForTheNextMemberOfAGroupThatHasLostItsLast(Rig rig) {
        var source = new Source(rig.manager(""), Cargo.SMALL);
        Contact contact = rig.listen(source.manager);
        join(rig, contact, "workers", new Recorder()).close();
        patiently().until(() -> source.publication.subscribers() == 0);
        source.submit(50);

        var next = new Recorder();
        join(rig, contact, "workers", next);
        source.awaitHandled();

        assertThat(next.numbers()).isEqualTo(Source.numbers(1, 50));
    }

    private static Subscription<Item> join(Rig rig, Contact contact, String group, Recorder recorder) {
        ConnectionManager manager = Source.manager(rig, "");
        var member = manager.subscribe(Source.STREAM, Item.class)
                .from(contact)
                .group(group)
                .onEvent(recorder);
        rig.onlyConnection(manager);
        return member;
    }
}
