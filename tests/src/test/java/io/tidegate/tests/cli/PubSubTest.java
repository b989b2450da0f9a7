package io.tidegate.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.tests.support.Child;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PubSubTest extends CommandFixture {
    private static final String VARIED = """
            {"city":"Zürich 東京","n":1,"tags":["a","b"],"at":{"x":1.5,"y":null}}
            {}
            {"n":"now text","big":9007199254740993}
            """;

    @ParameterizedTest
    @CsvSource({
        "--contact-file c, --from c, fabric",
        "--to c, --contact-file c, fabric",
        "--listen 127.0.0.1:0 --contact-file c, --from c, socket",
        "--to unix:s, --listen unix:s, socket"
    })
    void linesComeOutAsTheyWentIn(String pubSide, String subSide, String transport) throws IOException {
        String input = write("in", VARIED + "{\"large\":\"" + "x".repeat(2 << 20) + "\"}\n" + events(50_000));
        Child pub = tidegate("pub s in " + pubSide + " --attrs transport=" + transport);
        Child sub = tidegate("sub s " + subSide);

        assertSucceeds(pub);
        assertSucceeds(sub);
        assertThat(sub.out()).isEqualTo(input);
        assertThat(pub.out()).isEmpty();
        assertThat(folder.resolve("c")).doesNotExist();
    }

    @Test
    void aSlowLineGoesOutAtOnceToASubscriberThatUsedThePrintedContact() {
        Child pub = tidegate("pub s --listen 127.0.0.1:0");
        String contact = pub.awaitErr("waiting for 1 subscriber to 's' at ").split(" at ", 2)[1];
        Child sub = tidegate("sub s --from '" + contact + "'");

        pub.writeLine("{\"n\":1}");
        sub.awaitOut("{\"n\":1}");
        pub.writeLine("{\"n\":2}");
        sub.awaitOut("{\"n\":2}");
        pub.closeInput();

        assertSucceeds(pub);
        assertSucceeds(sub);
    }

    @Test
    void anEmptyInputEndsTheStream() {
        Child sub = tidegate("sub s --contact-file c");
        assertSucceeds(tidegate("pub s /dev/null --to c"));
        assertSucceeds(sub);
        assertThat(sub.out()).isEmpty();
    }

    @Test
    void everyAwaitedSubscriberGetsEveryEvent() throws IOException {
        String input = write("in", events(1000));
        Child pub = tidegate("pub s in --contact-file c --wait-for 2");
        Child first = tidegate("sub s --from c");
        Child second = tidegate("sub s --from c --attrs transport=socket");

        assertSucceeds(pub);
        assertThat(first.awaitSuccess().out()).isEqualTo(input);
        assertThat(second.awaitSuccess().out()).isEqualTo(input);
    }

    @Test
    void aPublishersEventsAreWrittenByTheTimeItExitsThoughOthersAreStillToCome() throws IOException {
        String input = write("in", events(1000));
        Child sub = tidegate("sub s --contact-file c --publishers 2 > out");

        assertSucceeds(tidegate("pub s in --to c"));
        assertThat(folder.resolve("out")).hasContent(input);
        assertSucceeds(tidegate("pub s in --to c"));
        assertSucceeds(sub);
        assertThat(folder.resolve("out")).hasContent(input + input);
    }

    @Test
    void aSubscriberThatLeavesAfterItsCountFailsNobody() throws IOException {
        write("in", events(500_000));
        Child pub = tidegate("pub s in --contact-file c");
        Child sub = tidegate("sub s --from c --count 3");

        assertSucceeds(sub);
        assertThat(sub.out()).isEqualTo(events(3));
        pub.awaitSuccess();
    }

    @Test
    void aClosedOutputEndsTheSubscriberQuietly() throws IOException {
        write("in", events(500_000));
        Child pub = tidegate("pub s in --contact-file c");
        Child sub = shell("{ tidegate sub s --from c; echo $? > status; } | head -n 2");

        assertSucceeds(sub);
        assertThat(sub.out()).isEqualTo(events(2));
        assertThat(folder.resolve("status")).hasContent("0");
        pub.awaitSuccess();
    }

    @ParameterizedTest
    @ValueSource(strings = {"pub", "sub"})
    void aSignalClosesTheManagerQuietly(String command) {
        Child child = tidegate(command + " s --contact-file c");
        child.awaitErr("waiting for");
        assertThat(folder.resolve("c")).exists();

        assertThat(child.signal("TERM").awaitExit()).isEqualTo(143);
        assertThat(complaints(child)).isEmpty();
        assertThat(folder.resolve("c")).doesNotExist();
    }

    @Test
    void theTraceRecordsALargeEventsPull() throws IOException {
        write("in", "{\"large\":\"" + "x".repeat(4 << 20) + "\"}\n");
        Child sub = tidegate("sub s --contact-file c --trace t");
        assertSucceeds(tidegate("pub s in --to c"));
        assertSucceeds(sub);
        assertThat(folder.resolve("t")).content().contains("\"type\":\"pull\"");
    }
}
