package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.FormatException;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Trace;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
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
}
