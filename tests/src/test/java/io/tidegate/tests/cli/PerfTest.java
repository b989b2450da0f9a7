package io.tidegate.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DynamicEvent;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class PerfTest extends CommandFixture {
    record Small(long number, long a, long b, long c) {}

    @Test
    void aloneItMeasuresAgainstAChildAndLeavesNothingBehind() throws IOException {
        Files.createDirectory(folder.resolve("tmp"));
        Child perf = shell("unset TIDEGATE_KEY; TIDEGATE_JAVA_OPTS='-Djava.io.tmpdir=tmp -Duser.home=tmp'"
                + " exec tidegate perf --duration 20ms");

        assertSucceeds(perf);
        assertThat(perf.out())
                .contains("transport   fabric/local", "intact and in order")
                .containsPattern("round trip  p50 [0-9.]+, p90 ")
                .containsPattern("events      [1-9][0-9,]* a second")
                .containsPattern("blocks      [0-9.]+ .iB/s");
        assertThat(folder.resolve("tmp")).isEmptyDirectory();
    }

    @Test
    void theBlocksThatTheDiallerCountsWerePulledByTheListener() throws IOException {
        Child listener = tidegate("perf --contact-file c --attrs trace=t");
        Child dialler = tidegate("perf --to c --duration 20ms --json --attrs transport=socket");

        assertSucceeds(dialler);
        assertSucceeds(listener);
        DynamicEvent results = DynamicEvent.fromJson(dialler.out());
        assertThat(results.get("transport")).asString().startsWith("socket");
        assertThat(results.get("peer")).asString().startsWith(listener.pid() + "@");
        long pulls = Files.readAllLines(folder.resolve("t")).stream()
                .filter(line -> line.contains("\"type\":\"pull\""))
                .count();
        assertThat(((Number) results.get("blocks")).longValue()).isBetween(1L, pulls - 1);
    }

    @Test
    void aKilledListenerFailsTheMeasurement() {
        Child listener = tidegate("perf --contact-file c");
        listener.awaitErr("waiting for");
        Child dialler = tidegate("perf --to c --duration 10m");
        try (var cm = ConnectionManager.open()) {
            // A returned ping shows that the measurement has begun.
            try (var echoes = cm.subscribe("perf.echoes", Small.class, AttrList.parse("overflow=latest"))
                    .from(contact())
                    .open()) {
                echoes.next(Child.PATIENCE);
            }
        }
        listener.kill();

        assertThat(dialler.awaitExit()).as("%s", dialler).isEqualTo(1);
        assertThat(dialler.err()).contains(listener.pid() + "@").doesNotContain("internal error");
        assertThat(dialler.out()).isEmpty();
    }

    @Test
    void aDamagedEventFailsTheListener() {
        Child listener = tidegate("perf --contact-file c");
        try (var cm = ConnectionManager.open()) {
            var pings = cm.publish("perf.pings", Small.class);
            pings.connect(contact());
            pings.submit(new Small(0, 1, 2, 3));
            pings.end();
        }
        assertThat(listener.awaitExit()).as("%s", listener).isEqualTo(1);
        assertThat(listener.err()).contains("event 0 arrived damaged");
    }

    @Test
    void badOptionsSayWhatToDo() {
        assertFails(tidegate("perf --duration 0s"), 2, "--duration", "more than 0");
        assertFails(tidegate("perf --to c --attrs pull.rate=1MiB"), 2, "pull.rate", "perf --listen");
        assertFails(tidegate("perf --to c --attrs trace=t"), 2, "trace", "perf --listen");
        assertFails(tidegate("perf --contact-file c --json"), 2, "--json", "perf --to");
    }

    private Contact contact() {
        return Contact.of(folder.resolve("c"));
    }
}
