package io.tidegate.tests.cli;

import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DynamicEvent;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StatTest extends CommandFixture {
    record Tick(long n) {}

    @Test
    void theSubscriberThatHoldsUpALiveProcessIsNamed() throws IOException {
        write("input", events(5000));
        Child pub = tidegate("pub s input --contact-file c --wait-for 2");
        Child healthy = tidegate("sub s --from c");
        try (var stalled = ConnectionManager.open()) {
            stalled.subscribe("s", Tick.class, AttrList.parse("queue=32KiB"))
                    .from(Contact.parse(folder.resolve("c").toString()))
                    .open();
            String name = stalled.statistics().name();
            healthy.awaitOut("{\"n\":1366}");

            Child stat = tidegate("stat c");
            assertSucceeds(stat);
            assertThat(stat.out())
                    .startsWith(pub.pid() + "@")
                    .containsPattern("\ns +" + name + " +block +1,366 +0 +0 +1,366 +32.02 KiB +HOLDING UP\n")
                    .containsPattern("\ns +" + healthy.pid() + "@\\S+ +block +1,366 +1,366 +0 +0 +0 B +ok\n")
                    .doesNotContain(stat.pid() + "@")
                    .endsWith("\n\nSubscriber " + name
                            + " lags on stream s and is holding the publisher up: 1,366 events queued (32.02 KiB).\n");
        }
    }

    @Test
    void failedEventsAreShownAtBothEnds() {
        try (var observed = ConnectionManager.open();
                var consumer = ConnectionManager.open()) {
            Contact contact = observed.listen(AttrList.empty().with("contact-file", folder.resolve("c")));
            consumer.listen(AttrList.empty().with("contact-file", folder.resolve("d")));
            Publication<Tick> ticks = observed.publish("s", Tick.class);
            consumer.subscribe("s", Tick.class)
                    .from(contact)
                    .onEvent(tick -> assertThat(tick.n()).isZero());
            IntStream.range(0, 3).forEach(n -> ticks.submit(new Tick(n)));
            patiently().until(() -> ticks.statistics().get(0).delivered() == 3);

            assertThat(tidegate("stat c").awaitSuccess().out())
                    .containsPattern("DELIVERED +FAILED .*\ns .* block +3 +3 +2 ");
            assertThat(tidegate("stat d").awaitSuccess().out()).containsPattern("HANDLED +FAILED .*\ns +3 +1 +2 ");
        }
    }

    @Test
    void watchingAppendsRatesAndFindingsUntilTheProcessCloses() {
        Child stat;
        try (var observed = ConnectionManager.open();
                var stalled = ConnectionManager.open()) {
            Contact contact = observed.listen(AttrList.empty().with("contact-file", folder.resolve("c")));
            Publication<Tick> few = observed.publish("few", Tick.class);
            Publication<Tick> lossy = observed.publish("lossy", Tick.class, AttrList.parse("overflow=latest"));
            stalled.subscribe("*", Tick.class).from(contact).open();
            few.submit(new Tick(1));
            IntStream.range(0, 10).forEach(n -> lossy.submit(new Tick(n)));

            stat = tidegate("stat c --watch");
            stat.awaitOut("lags on stream few and has finished no event in ");
            assertThat(observed.connections())
                    .extracting(Connection::transport)
                    .containsExactly("fabric/local", "socket");
        }
        assertThat(stat.awaitSuccess().err()).contains("it closed its manager");
        assertThat(stat.out())
                .contains("PER SECOND", "lags on stream lossy: 2 events queued (48 B), 8 dropped.")
                .containsPattern("\nfew .* block +1 +0 +- +0 +1 +24 B +ok\n")
                .containsPattern("\nfew .* block +1 +0 +0 +0 +1 +24 B +STALLED\n")
                .doesNotContain("\033");
    }

    @Test
    void aProcessThatRefusesSocketsIsWatchedAsJsonUntilItIsKilled() {
        Child sub = tidegate("sub s --contact-file c --attrs transport=fabric,memory.receive=1MiB");
        Child stat = tidegate("stat c --watch --json");
        stat.awaitOut("\"stream\":\"s\"");
        sub.kill();

        assertThat(stat.awaitExit()).isEqualTo(1);
        assertThat(stat.err()).contains("fabric/local", "disconnected from " + sub.pid() + "@");
        assertThat(stat.out().lines().map(DynamicEvent::fromJson))
                .allSatisfy(look -> assertThat(look.get("receiveMemoryCap")).isEqualTo(1L << 20));
    }
}
