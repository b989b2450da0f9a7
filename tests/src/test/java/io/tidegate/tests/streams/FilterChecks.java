package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.Notice;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Trace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A {@code where} expression is evaluated at the publisher, for each subscriber apart. */
interface FilterChecks {
    @ParameterizedTest
    @EnumSource(names = {"ARRAY", "BLOCK"})
    default void aRejectedEventIsNeverPulledThoughAnotherSubscriberTakesIt(Cargo cargo, Rig rig) throws IOException {
        var source = new Source(Source.manager(rig, ""), cargo);
        Contact contact = rig.listen(source.manager);
        Path trace = rig.file("trace");
        ConnectionManager choosy = Source.manager(rig, "trace=" + trace);
        var some = new Recorder();
        var all = new Recorder();
        choosy.subscribe(Source.STREAM, Item.class)
                .from(contact)
                .where("number % 100 == 7")
                .onEvent(some);
        Source.manager(rig, "")
                .subscribe(Source.STREAM, Item.class)
                .from(contact)
                .onEvent(all);
        rig.onlyConnection(choosy);

        source.submit(300);
        source.awaitHandled();
        choosy.close();

        assertThat(all.numbers()).isEqualTo(Source.numbers(1, 300));
        assertThat(some.numbers()).containsExactly(7L, 107L, 207L);
        assertThat(some.missed()).isZero();
        Trace pulled = Trace.read(trace);
        pulled.assertChunksCoverPulls();
        assertThat(pulled.pulls()).extracting(Trace.Span::sequence).containsExactlyInAnyOrder(7L, 107L, 207L);
    }

    @Test
    default void aFilterThatDoesNotFitTheFormatIsAnErrorAtBothEndsThatNamesTheField(Rig rig) {
        var source = new Source(rig.manager(""), Cargo.SMALL);
        var builder = rig.manager("").subscribe(Source.STREAM, Item.class).from(rig.listen(source.manager));

        assertThatThrownBy(() -> builder.where("numbre > 3").open())
                .isInstanceOf(FormatException.class)
                .hasMessageContaining("numbre");
        assertThatThrownBy(() -> source.publication.awaitSubscribers(1, PATIENCE))
                .isInstanceOf(FormatException.class)
                .hasMessageContaining("numbre");
    }

    @Test
    default void aFullSubscriberHoldsUpOnlyTheEventsThatItWants(Rig rig) {
        var source = new Source(rig.manager(""), Cargo.SMALL);
        var subscription = rig.manager("queue=1")
                .subscribe(Source.STREAM, Item.class)
                .from(rig.listen(source.manager))
                .where("number == 1 || number == 1000")
                .open();

        source.fill();

        assertThat(source.last()).isEqualTo(999);
        assertThat(source.account().filtered()).isEqualTo(998);
        assertThat(Seen.next(subscription).number()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "{\"valeu\":30}; no value for 'value'",
                "{\"value\":\"30\"}; wrong type or is out of range",
            })
    default void eventsThatCannotBeEvaluatedAreCountedApartAndTheSubscriberIsToldAtOnce(
            String odd, String why, Rig rig) {
        ConnectionManager publisher = rig.manager("");
        var publication = publisher.publish("s", DynamicEvent.class, AttrList.parse("retain=1"));
        publication.submit(DynamicEvent.fromJson(odd));
        ConnectionManager subscriber = rig.manager("");
        List<Notice> notices = new CopyOnWriteArrayList<>();
        subscriber.onNotice(notice -> {
            if (notice.kind() == Notice.Kind.FILTER_FAILED) {
                notices.add(notice);
            }
        });
        var subscription = subscriber
                .subscribe("s", DynamicEvent.class)
                .from(rig.listen(publisher))
                .where("value > 20")
                .open();
        rig.onlyConnection(subscriber);
        patiently().until(() -> !notices.isEmpty());

        for (String json : List.of("{\"value\":1}", odd, "{\"value\":21}", odd, "{\"value\":2}")) {
            publication.submit(DynamicEvent.fromJson(json));
        }
        assertThat(publication.statistics()).singleElement().satisfies(Auditor::assertAddsUp, account -> {
            assertThat(account.filtered()).isEqualTo(2);
            assertThat(account.unevaluated()).isEqualTo(3);
        });
        publication.end();

        assertThat(subscription.next(PATIENCE).get("value")).isEqualTo(21L);
        assertThat(subscription.next(PATIENCE)).isNull();
        assertThat(subscriber.statistics().subscriptions()).singleElement().satisfies(account -> {
            assertThat(account.evaluated()).isEqualTo(3);
            assertThat(account.unevaluated()).isEqualTo(3);
        });
        subscriber.close();
        assertThat(notices).singleElement().asString().contains(why, "'value'", "stream s");
    }

    @Test
    default void aFailingFilterIsReportedBesideASubscriberOnTheDirectPathOfTheSameConnection(Rig rig) {
        var source = new Source(rig.manager(""), Cargo.SMALL);
        Contact contact = rig.listen(source.manager);
        ConnectionManager subscriber = rig.manager("");
        var all = new Recorder();
        subscriber.subscribe(Source.STREAM, Item.class).from(contact).onEvent(all);
        subscriber
                .subscribe(Source.STREAM, Item.class)
                .from(contact)
                .where("attrs.rank == 0")
                .open();

        source.submit(1024);
        source.awaitHandled();

        assertThat(all.numbers()).isEqualTo(Source.numbers(1, 1024));
        patiently()
                .until(() -> subscriber.statistics().subscriptions().stream().anyMatch(it -> it.unevaluated() == 1024));
    }
}
