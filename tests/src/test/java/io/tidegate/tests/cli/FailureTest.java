package io.tidegate.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.FormatException;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailureTest extends CommandFixture {
    record Count(long n) {}

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            pubb s;                                   unknown command 'pubb'
            sub s --form c;                           unknown option '--form'
            pub s;                                    --to CONTACT
            sub s --from c --listen 127.0.0.1:0;      only one
            sub s --from c --count 0;                 --count must be 1 or more
            sub s --from c --where 'n > > 1';         column 5
            sub s --from c --group 'a b';             not a group name
            sub s --from c --group g --attrs overflow=latest; overflow
            pub 's*' --contact-file c;                not a stream name
            pub s absent.jsonl --contact-file c;      cannot read absent.jsonl: no such file
            pub s . --contact-file c;                 it is a folder
            info --attrs transprot=socket;            'transport'
            info --attrs peer-timeout=soon;           peer-timeout
            info --attrs 'a={';                       --attrs:
            info --config absent.json;                absent.json
            sub s --contact-file c --attrs pull.period=1s,pull.windows=0s..2s; pull.windows
            demo --attrs memory.recieve=1GiB;         'memory.receive'
            """)
    void badUsageExitsWithTwoBeforeWaitingForAnyone(String arguments, String message) {
        Child child = tidegate(arguments);
        assertFails(child, 2, message);
        assertThat(child.err()).doesNotContain("waiting for");
        assertThat(child.out()).isEmpty();
    }

    @Test
    void messagesAreUtf8InAnyLocaleAndCannotSteerTheTerminal() {
        Child child = tidegate("pub s \"$(printf 'z\\303\\274\\033[2J\\nx')\" --contact-file c");
        assertFails(child, 2, "zü\\u001b[2J\\nx");
    }

    @Test
    void aRequiredTransportThatThePeerLacksIsNamed() {
        tidegate("pub s --contact-file c --attrs transport=socket");
        assertFails(tidegate("sub s --from c --attrs transport=fabric"), 1, "fabric", "socket");
    }

    @Test
    void aRequiredProviderThatThisHostLacksIsNamed() {
        tidegate("pub s --contact-file c");
        assertFails(tidegate("sub s --from c --attrs transport=fabric,fabric.provider=cxi"), 1, "cxi");
    }

    @Test
    void aWrongKeyIsRefusedAndThePublisherGoesOnWaiting() throws IOException {
        write("in", events(1));
        Child pub = tidegate("pub s in --contact-file c");

        assertFails(shell("TIDEGATE_KEY='not the key of the suite' tidegate sub s --from c"), 1, "TIDEGATE_KEY");
        assertThat(tidegate("sub s --from c").awaitSuccess().out()).isEqualTo(events(1));
        pub.awaitSuccess();
    }

    @Test
    void anAbsentPeerMeetsTheDeadline() {
        assertFails(tidegate("sub s --from ./nobody.contact --attrs connect-timeout=300ms"), 1, "nobody.contact");
    }

    @Test
    void aFormatThatTheSubscriberCannotReadNamesTheFieldAtBothEnds() throws IOException {
        write("in", "{\"n\":\"seven\"}\n");
        try (var manager = ConnectionManager.open()) {
            var counts = manager.subscribe("s", Count.class).open();
            manager.listen(AttrList.empty().with("contact-file", folder.resolve("c")));
            Child pub = tidegate("pub s in --to c");

            assertThatThrownBy(() -> counts.next(Child.PATIENCE))
                    .isInstanceOf(FormatException.class)
                    .hasMessageContaining("'Count.n' is sent as string");
            assertFails(pub, 1, "'Count.n' is sent as string");
        }
    }

    @Test
    void aMalformedLineStopsTheStreamAfterTheLinesBeforeIt() throws IOException {
        write("in.jsonl", events(2) + "{\"n\":oops}\n" + events(1));
        Child pub = tidegate("pub s in.jsonl --contact-file c");
        Child sub = tidegate("sub s --from c");

        assertFails(pub, 2, "in.jsonl, line 3: ", "oops");
        assertFails(sub, 1, pub.pid() + "@", "without ending");
        assertThat(sub.out()).isEqualTo(events(2));
    }

    @Test
    void aStreamThatEndsShortOfTheCountIsIncomplete() throws IOException {
        write("in", events(2));
        Child pub = tidegate("pub s in --contact-file c");
        assertFails(tidegate("sub s --from c --count 3"), 1, "after 2 events", "--count 3");
        assertSucceeds(pub);
    }

    @ParameterizedTest
    @CsvSource({"--contact-file c, --from c", "--to c, --contact-file c"})
    void aKilledPublisherFailsTheSubscriber(String pubSide, String subSide) {
        Child pub = tidegate("pub s " + pubSide).write(events(1));
        Child sub = tidegate("sub s --attrs redial-timeout=0s " + subSide);
        sub.awaitOut("{\"n\":1}");

        pub.kill();

        assertFails(sub, 1, pub.pid() + "@");
    }

    @ParameterizedTest
    @CsvSource({"--contact-file c, --from c", "--to c, --contact-file c"})
    void aKilledSubscriberFailsThePublisher(String pubSide, String subSide) {
        Child pub = tidegate("pub s --attrs redial-timeout=0s " + pubSide).write(events(1));
        Child sub = tidegate("sub s " + subSide);
        sub.awaitOut("{\"n\":1}");

        sub.kill();
        pub.write(events(1)).closeInput();

        assertFails(pub, 1, sub.pid() + "@");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aFullDiskFailsBothEnds() throws IOException {
        write("in", events(10));
        Child pub = tidegate("pub s in --contact-file c");
        Child sub = tidegate("sub s --from c > /dev/full");

        assertFails(sub, 1, "cannot write to standard output: No space left");
        assertFails(pub, 1, sub.pid() + "@");
    }
}
