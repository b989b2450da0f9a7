package io.tidegate.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tidegate.ConnectionManager;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the commands say, and how they exit, when peers die, return or fall behind. */
class RecoveryTest extends CommandFixture {
    record Count(long n) {}

    @Test
    void aKilledPublisherIsReportedAtOnceAndItsRestartIsFollowedButFails() throws IOException {
        Child pub = tidegate("pub s --contact-file c").write(events(1));
        Child sub = tidegate("sub s --from c");
        sub.awaitOut("{\"n\":1}");

        pub.kill();
        assertThat(sub.awaitErr("dialling again for 30 s")).contains(pub.pid() + "@");
        write("in", events(2));
        Child again = tidegate("pub s in --contact-file c");

        assertSucceeds(again);
        assertThat(sub.awaitExit()).as("%s", sub).isEqualTo(1);
        assertThat(sub.out()).isEqualTo(events(1) + events(2));
        assertThat(complaints(sub)).hasSize(3);
        assertThat(sub.err()).contains("has restarted as " + again.pid() + "@", "whatever was not sent is lost");
    }

    @Test
    void aPublisherThatStaysAwayFailsTheSubscriberAfterTheRedialTimeout() {
        Child pub = tidegate("pub s --contact-file c").write(events(1));
        Child sub = tidegate("sub s --from c --attrs redial-timeout=300ms");
        sub.awaitOut("{\"n\":1}");

        pub.kill();

        assertThat(sub.awaitExit()).as("%s", sub).isEqualTo(1);
        assertThat(complaints(sub)).hasSize(2).last().asString().contains(pub.pid() + "@", "did not come back");
    }

    @ParameterizedTest
    @CsvSource({
        "--contact-file c, --to c, --to c",
        "--from run, --contact-file run/a.contact, --contact-file run/b.contact"
    })
    void aPublisherThatWasGivenUpAndComesBackCountsOnce(String subSide, String a, String b) throws IOException {
        Files.createDirectory(folder.resolve("run"));
        write("none", "");
        write("in", events(2));
        Child sub = tidegate("sub s --publishers 2 --attrs redial-timeout=100ms " + subSide);
        Child pub = tidegate("pub s --name a " + a).write(events(1));
        sub.awaitOut("{\"n\":1}");
        pub.kill();
        sub.awaitErr("lost publisher");

        assertSucceeds(tidegate("pub s none --name a " + a));
        assertSucceeds(tidegate("pub s in --name b " + b));

        assertThat(sub.awaitExit()).as("%s", sub).isEqualTo(1);
        assertThat(sub.out()).isEqualTo(events(1) + events(2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"run/a.contact", "named"})
    void aPublisherThatLeavesWithoutAnEndCountsAsLostBesideAFolder(String file) throws IOException {
        Files.createDirectory(folder.resolve("run"));
        write("in", events(2));
        Child pub = tidegate("pub s --contact-file " + file).write(events(1));
        Child sub = tidegate("sub s --publishers 2 --attrs redial-timeout=100ms --from run"
                + (file.equals("named") ? " --from named" : ""));
        sub.awaitOut("{\"n\":1}");

        pub.signal("TERM");
        sub.awaitErr("without ending");
        assertSucceeds(tidegate("pub s in --contact-file run/b.contact"));

        assertThat(sub.awaitExit()).as("%s", sub).isEqualTo(1);
        assertThat(sub.out()).isEqualTo(events(1) + events(2));
    }

    @Test
    void aContactThatNeverAnswersCountsAsLostBesideAFolder() throws IOException {
        Files.createDirectory(folder.resolve("run"));
        write("in", events(2));
        Child sub = tidegate("sub s --publishers 2 --attrs connect-timeout=5s --from run --from absent");
        tidegate("pub s in --contact-file run/b.contact");

        assertThat(sub.awaitExit()).as("%s", sub).isEqualTo(1);
        assertThat(sub.err()).contains("absent");
    }

    @Test
    void aListeningSubscriberStaysForEveryPublisherThatHasDialled() throws IOException {
        write("in", events(2));
        Child sub = tidegate("sub s --contact-file c");
        Child slow = tidegate("pub s --to c").write(events(1));
        sub.awaitOut("{\"n\":1}");

        assertSucceeds(tidegate("pub s in --to c"));
        slow.writeLine("{\"n\":3}").closeInput();

        slow.awaitSuccess();
        assertThat(sub.awaitSuccess().out()).isEqualTo(events(1) + events(3));
    }

    @Test
    void aPublisherThatLeftInGoodOrderIsNotDialledAgain() {
        Child pub = tidegate("pub s --contact-file c").write(events(1));
        Child sub = tidegate("sub s --from c --attrs redial-timeout=forever");
        sub.awaitOut("{\"n\":1}");

        pub.signal("TERM");

        assertFails(sub, 1, pub.pid() + "@", "without ending");
    }

    @Test
    void aPublisherThatComesBackWithNothingMissedIsNoFailure() {
        Child pub = tidegate("pub s --contact-file c").write(events(1));
        Child sub = tidegate("sub s --from c --attrs peer-timeout=1s,delivery=at-least-once");
        sub.awaitOut("{\"n\":1}");

        for (int n = 2; n <= 3; n++) {
            pub.signal("STOP");
            sub.awaitErr("dialling again");
            pub.signal("CONT");
            assertThat(sub.awaitErr("is back")).contains(pub.pid() + "@");
            // That is said before the publisher's whole answer has come. A stop in between would only prolong the
            // redial.
            String event = "{\"n\":" + n + "}";
            pub.writeLine(event);
            sub.awaitOut(event);
        }
        pub.closeInput();

        pub.awaitSuccess();
        assertThat(sub.awaitSuccess().out().lines().distinct())
                .isEqualTo(events(3).lines().toList());
    }

    @ParameterizedTest
    @CsvSource({
        "tidegate sub s --from c --attrs overflow=latest, 0",
        "env TIDEGATE_ATTRS=overflow=drop-oldest tidegate sub s --from c, 0",
        "tidegate sub s --from c, 1"
    })
    void missedEventsAreCountedAndFailOnlyASubscriberThatDidNotAskToDrop(String command, int status) {
        int submitted = 10_000;
        Child sub = shell("exec " + command);
        try (var manager = ConnectionManager.open()) {
            var counts = manager.publish("s", Count.class, AttrList.parse("overflow=drop-oldest, queue=16KiB"));
            manager.listen(AttrList.empty().with("contact-file", folder.resolve("c")));
            counts.awaitSubscribers(1, Child.PATIENCE);
            sub.signal("STOP");
            for (int n = 1; n <= submitted; n++) {
                counts.submit(new Count(n));
            }
            counts.end();
            sub.signal("CONT");
            assertThat(sub.awaitExit()).as("%s", sub).isEqualTo(status);
        }
        assertThat(complaints(sub)).isNotEmpty().allMatch(line -> line.matches("tidegate: missed .* of 's'"));
        long missed = complaints(sub).stream()
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
        assertThat(missed + sub.out().lines().count()).isEqualTo(submitted);
    }

    @ParameterizedTest
    @CsvSource({
        "--contact-file c, --from c --group g",
        "--contact-file c, --from c --attrs delivery=at-least-once",
        "--to c --attrs delivery=at-least-once, --contact-file c"
    })
    void everyEventIsWrittenThoughASubscriberIsKilledInFullFlow(String pubSide, String subSide) throws IOException {
        String input = write("in", events(100_000));
        Child pub = tidegate("pub s in " + pubSide);
        // The pipe is read only in part, so that the first subscriber cannot finish.
        shell("mkfifo pipe").awaitSuccess();
        Child reader = shell("{ dd bs=1000 count=200 2>/dev/null; echo full >&2; read go <&3; cat; } 3<&0 < pipe");
        Child first = tidegate("sub s " + subSide + " > pipe");
        reader.awaitErr("full");

        first.kill();
        reader.writeLine("go");
        Child second = tidegate("sub s " + subSide);

        pub.awaitSuccess();
        assertThat(second.awaitSuccess().err()).contains("of 's' again");
        Set<String> unwritten = new HashSet<>(input.lines().toList());
        reader.awaitSuccess().out().lines().forEach(unwritten::remove);
        second.out().lines().forEach(unwritten::remove);
        assertThat(unwritten.size()).as("events that neither wrote").isZero();
    }

    @Test
    void whatCouldBeSentAgainIsNotConfirmedUntilItIsWritten() {
        shell("mkfifo pipe").awaitSuccess();
        Child reader = shell("{ read go <&3; cat; } 3<&0 < pipe");
        Child sub = tidegate("sub s --from c > pipe");
        try (var manager = ConnectionManager.open()) {
            var counts = manager.publish("s", Count.class, AttrList.parse("delivery=at-least-once, redial-timeout=0s"));
            manager.listen(AttrList.empty().with("contact-file", folder.resolve("c")));
            counts.awaitSubscribers(1, Child.PATIENCE);
            sub.signal("STOP");
            for (int n = 1; n <= 20_000; n++) {
                counts.submit(new Count(n));
            }
            sub.signal("CONT");

            // The pipe fills up, and the confirmations come to a halt.
            var confirmed = new AtomicLong();
            await().atMost(Child.PATIENCE).during(Duration.ofMillis(300)).until(() -> {
                long now = counts.statistics().get(0).delivered();
                return confirmed.getAndSet(now) == now && now > 0;
            });
            sub.kill();

            assertThat(reader.writeLine("go").awaitSuccess().out().lines().count())
                    .isGreaterThanOrEqualTo(confirmed.get());
            assertThatThrownBy(counts::close).hasMessageContaining(sub.pid() + "@");
        }
    }

    @Test
    void aGroupThatStaysEmptyFailsThePublisher() {
        Child pub =
                tidegate("pub s --contact-file c --attrs redial-timeout=300ms").write(events(1));
        Child sub = tidegate("sub s --from c --group g");
        sub.awaitOut("{\"n\":1}");

        sub.kill();
        pub.write(events(1)).closeInput();

        assertThat(pub.awaitExit()).as("%s", pub).isEqualTo(1);
        assertThat(pub.err()).contains(sub.pid() + "@", "redial-timeout");
    }
}
