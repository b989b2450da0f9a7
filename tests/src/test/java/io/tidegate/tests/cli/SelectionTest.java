package io.tidegate.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which events {@code sub} gets: by expression, by pattern, and as a member of a group. */
class SelectionTest extends CommandFixture {
    record Count(long n) {}

    @ParameterizedTest
    @CsvSource({"--contact-file c, --from c", "--to c, --contact-file c"})
    void onlyMatchingEventsArePrintedAndTheOthersAreNoLoss(String pubSide, String subSide) throws IOException {
        write("in", events(1000));
        Child pub = tidegate("pub s in " + pubSide);
        Child sub = tidegate("sub s --where 'n % 400 == 0' " + subSide);

        assertSucceeds(pub);
        assertSucceeds(sub);
        assertThat(sub.out()).isEqualTo("{\"n\":400}\n{\"n\":800}\n");
    }

    @ParameterizedTest
    @CsvSource({
        "--contact-file c, --from c",
        "--to c, --contact-file c",
        "--contact-file c, --from c --group g",
        "--contact-file c, --from c --attrs delivery=at-least-once"
    })
    void anExpressionThatFitsNoEventFailsAndNamesTheField(String pubSide, String subSide) throws IOException {
        write("in", events(1000));
        Child pub = tidegate("pub s in " + pubSide);
        Child sub = tidegate("sub s --where 'n > 0 && valeu > 20' " + subSide);

        assertSucceeds(pub);
        assertThat(sub.awaitExit()).as("%s", sub).isEqualTo(1);
        assertThat(sub.out()).isEmpty();
        assertThat(complaints(sub))
                .satisfiesExactly(
                        first -> assertThat(first).contains("no value for 'valeu'."),
                        last -> assertThat(last).contains("valeu", "on no event", "1,000 events"));
    }

    @Test
    void someEventsThatCannotBeEvaluatedAreReportedButNoFailureThoughNoneMatches() throws IOException {
        write("in", "{\"other\":1}\n".repeat(5) + events(1));
        Child pub = tidegate("pub s in --contact-file c");
        Child sub = tidegate("sub s --from c --where 'n > 1'");

        assertSucceeds(pub);
        assertThat(sub.awaitSuccess().out()).isEmpty();
        assertThat(sub.err()).contains("no value for 'n'", "could not be evaluated on 5 events");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            k=="a" && valeu>20;                  1; 0; no event that matched has 'valeu'
            k=="b" || valeu>20;                  1; 1; no event that matched has 'valeu'
            k=="a" && (value>25 || at.rwo>0);    1; 1; 'at.rwo'
            k=="a" && value>"20";                1; 0; matched none
            k=="a" && value>20;                  0; 1; could not be evaluated on 1 event
            k=="b" || value>99;                  0; 1; could not be evaluated on 1 event
            k=="a" && at.row>1;                  0; 1; could not be evaluated on 1 event
            """)
    void aMistakeThatOnlySomeEventsReachFailsButASparseFieldDoesNot(String where, int status, int lines, String message)
            throws IOException {
        write("in", """
                {"k":"b","value":1,"at":{"row":1}}
                {"k":"a","value":10,"at":{"row":1}}
                {"k":"a","value":30,"at":{"row":2}}
                {"k":"a"}
                """);
        Child pub = tidegate("pub s in --contact-file c");
        Child sub = tidegate("sub s --from c --where '" + where + "'");
        assertSucceeds(pub);
        assertThat(sub.awaitExit()).as("%s", sub).isEqualTo(status);
        assertThat(sub.out().lines()).hasSize(lines);
        assertThat(complaints(sub)).last().asString().contains(message);
    }

    @Test
    void anExpressionThatDoesNotFitThePublishersFormatNamesTheField() {
        try (var manager = ConnectionManager.open()) {
            manager.publish("s", Count.class);
            manager.listen(AttrList.empty().with("contact-file", folder.resolve("c")));

            assertFails(tidegate("sub s --from c --where 'n > 0 && weight > 1'"), 1, "weight", "column 10");
        }
    }

    @Test
    void aPatternTakesMatchingStreamsIncludingLaterOnes() {
        Child sub = tidegate("sub 'sensors.*' --from c");
        try (var manager = ConnectionManager.open()) {
            var early = manager.publish("sensors.a", Count.class);
            var other = manager.publish("motors.a", Count.class);
            manager.listen(AttrList.empty().with("contact-file", folder.resolve("c")));
            early.awaitSubscribers(1, Child.PATIENCE);
            other.submit(new Count(0));
            early.submit(new Count(1));
            early.end();
            sub.awaitOut("{\"n\":1}");

            var late = manager.publish("sensors.b", Count.class);
            late.awaitSubscribers(1, Child.PATIENCE);
            late.submit(new Count(2));
            late.end();
        }
        assertSucceeds(sub);
        assertThat(sub.out()).isEqualTo(events(2));
    }

    @Test
    void theMembersOfAGroupPrintEachEventOnce() throws IOException {
        String input = write("in", events(1000));
        Child pub = tidegate("pub s in --contact-file c --wait-for 2");
        Child first = tidegate("sub s --from c --group g");
        Child second = tidegate("sub s --from c --group g");

        assertSucceeds(pub);
        assertSucceeds(first);
        assertSucceeds(second);
        assertThat(first.out()).isNotEmpty();
        assertThat(second.out()).isNotEmpty();
        assertThat((first.out() + second.out()).lines().sorted())
                .isEqualTo(input.lines().sorted().toList());
    }

    @Test
    void aRefusedMemberFailsAloneAndThePublisherGoesOnWaiting() throws IOException {
        write("in", events(2));
        Child pub = tidegate("pub s in --contact-file c --wait-for 2");
        try (var manager = ConnectionManager.open()) {
            var member = manager.subscribe("s", Count.class)
                    .from(Contact.parse(folder.resolve("c").toString()))
                    .group("g")
                    .onEvent(count -> {});

            assertFails(tidegate("sub s --from c --group g --where 'n > 1'"), 1, "group g", "where");
            assertThat(tidegate("sub s --from c").awaitSuccess().out()).isEqualTo(events(2));
            member.awaitEnd(Child.PATIENCE);
        }
        pub.awaitSuccess();
    }
}
