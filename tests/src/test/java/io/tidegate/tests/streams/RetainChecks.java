package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tidegate.Contact;
import io.tidegate.SubscriberStatistics;
import io.tidegate.tests.support.Rig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A late joiner gets the publication's latest events, and then the live ones. */
interface RetainChecks {
    @ParameterizedTest
    @EnumSource
    default void eachLateJoinerGetsTheRetainedEventsThatItsFilterPassesAndThenTheLiveOnes(Cargo cargo, Rig rig) {
        // Events that are no longer retained must give their memory back.
        var source = new Source(Source.manager(rig, "memory.send=1MiB"), Source.STREAM, cargo, "retain=5");
        Contact contact = rig.listen(source.manager);
        source.submit(100);
        var all = new Recorder();
        var even = new Recorder();

        Source.manager(rig, "")
                .subscribe(Source.STREAM, Item.class)
                .from(contact)
                .onEvent(all);
        source.submit(2);
        Source.manager(rig, "")
                .subscribe(Source.STREAM, Item.class)
                .from(contact)
                .where("number % 2 == 0")
                .onEvent(even);
        source.submit(2);
        source.awaitHandled();

        assertThat(all.numbers()).isEqualTo(Source.numbers(96, 104));
        assertThat(even.numbers()).containsExactly(98L, 100L, 102L, 104L);
        assertThat(all.missed() + even.missed()).isZero();
        assertThat(source.publication.statistics())
                .allSatisfy(Auditor::assertAddsUp)
                .extracting(SubscriberStatistics::submitted, SubscriberStatistics::filtered)
                .containsExactlyInAnyOrder(tuple(9L, 0L), tuple(7L, 3L));
    }

    @Test
    default void aJoinerAfterTheEndGetsTheRetainedEventsAndTheEnd(Rig rig) {
        var source = new Source(rig.manager(""), Source.STREAM, Cargo.SMALL, "retain=2");
        source.submit(10);
        source.publication.end();
        var recorder = new Recorder();

        rig.manager("")
                .subscribe(Source.STREAM, Item.class)
                .from(rig.listen(source.manager))
                .onEvent(recorder)
                .awaitEnd(PATIENCE);

        assertThat(recorder.numbers()).containsExactly(9L, 10L);
    }

    @Test
    default void aSubscriberThatComesBackGetsTheRetainedEventsThatItMissedAndNoRepeat(Rig rig) {
        var source = new Source(Source.manager(rig, ""), Source.STREAM, Cargo.SMALL, "retain=5");
        var recorder = new Recorder();
        var link = Relayed.open(rig, Dialler.SUBSCRIBER, source, "", it -> it.onEvent(recorder));
        source.submit(4);
        source.awaitHandled();

        link.separate();
        source.submit(2);
        link.reunite();
        source.submit(1);
        recorder.awaitNumber(7);

        assertThat(recorder.numbers()).isEqualTo(Source.numbers(1, 7));
        assertThat(recorder.missed()).isZero();
    }
}
