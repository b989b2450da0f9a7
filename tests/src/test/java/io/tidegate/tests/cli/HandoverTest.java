package io.tidegate.tests.cli;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What one {@code sub} leaves for the next. */
class HandoverTest extends CommandFixture {
    record Count(long n) {}

    private final ConnectionManager manager = ConnectionManager.open(AttrList.parse("redial-timeout=10m"));
    private final Publication<Count> counts = manager.publish("s", Count.class);

    @BeforeEach
    void listen() {
        manager.listen(AttrList.empty().with("contact-file", folder.resolve("c")));
    }

    @AfterEach
    void closeManager() {
        manager.close();
    }

    private long submit(int first, int last) {
        long sequence = 0;
        for (int n = first; n <= last; n++) {
            sequence = counts.submit(new Count(n));
        }
        return sequence;
    }

    private void awaitSubscribers(int count) {
        patiently().until(() -> counts.subscribers() == count);
    }

    /** Ends the stream, and returns what one more {@code sub} writes. */
    private String rest(String options) {
        counts.end();
        return tidegate("sub s --from c " + options).awaitSuccess().out();
    }

    @Test
    void anEventThatAMemberCouldNotWriteIsWrittenByTheNext() {
        Child first = shell("tidegate sub s --from c --group g | { exec <&-; echo closed; }");
        first.awaitOut("closed");
        awaitSubscribers(1);
        submit(1, 5);
        first.awaitSuccess();

        assertThat(rest("--group g")).isEqualTo(events(5));
    }

    @Test
    void anOperatorWhoTakesOverAKilledConsumersPlaceHandsBackTheRest() {
        Child consumer = tidegate("sub s --from c --at-least-once");
        awaitSubscribers(1);
        consumer.kill();
        awaitSubscribers(0);
        submit(1, 5);

        String taken = tidegate("sub s --from c --at-least-once --count 2")
                .awaitSuccess()
                .out();

        assertThat(taken).isEqualTo(events(2));
        assertThat(taken + rest("--at-least-once")).isEqualTo(events(5));
    }

    @Test
    void anOperatorDoesNotTakeANamedPlace() {
        Child consumer = tidegate("sub s --from c --at-least-once --name archive");
        awaitSubscribers(1);
        consumer.kill();
        awaitSubscribers(0);
        submit(1, 3);

        Child operator = tidegate("sub s --from c --at-least-once --count 2");
        awaitSubscribers(1);
        submit(4, 6);

        assertThat(operator.awaitSuccess().out()).isEqualTo("{\"n\":4}\n{\"n\":5}\n");
        assertThat(rest("--at-least-once --name archive")).isEqualTo(events(6));
    }

    @Test
    void aSubscriberWithNoNameGivesUpItsOwnPlaceAfterItsCount() {
        Child sub = tidegate("sub s --from c --at-least-once --count 2");
        awaitSubscribers(1);
        submit(1, 5);

        assertThat(sub.awaitSuccess().out()).isEqualTo(events(2));
        patiently().until(() -> counts.statistics().isEmpty());
    }

    @ParameterizedTest
    @ValueSource(strings = {"--at-least-once --name archive", "--group g"})
    void aNameOrAGroupGoesOnAfterItsCount(String options) {
        Child sub = tidegate("sub s --from c --count 2 " + options);
        awaitSubscribers(1);
        submit(1, 5);

        assertThat(sub.awaitSuccess().out() + rest(options)).isEqualTo(events(5));
    }

    @Test
    void sigtermLosesNothingThatWasNotWritten() {
        shell("mkfifo pipe").awaitSuccess();
        Child reader = shell("{ dd bs=1 count=8 2>/dev/null; read go <&3; cat; } 3<&0 < pipe");
        Child sub = tidegate("sub s --from c --at-least-once > pipe");
        awaitSubscribers(1);
        // More than the pipe holds, so that the signal finds events unwritten.
        submit(1, 20_000);
        reader.awaitOut("{\"n\":1}");

        assertThat(sub.signal("TERM").awaitExit()).isEqualTo(143);

        String written = reader.writeLine("go").awaitSuccess().out() + rest("--at-least-once");
        assertThat(written.lines().distinct().toList())
                .isEqualTo(events(20_000).lines().toList());
    }

    @Test
    void eventsInTheOutputBufferDoNotCountAsHandled() {
        shell("mkfifo pipe").awaitSuccess();
        Child reader = shell("{ read go <&3; cat; } 3<&0 < pipe");
        Child sub = tidegate("sub s --from c > pipe");
        awaitSubscribers(1);
        sub.signal("STOP");
        submit(1, 20_000);
        sub.signal("CONT");

        var handled = new AtomicInteger();
        patiently().during(MOMENT.multipliedBy(2)).until(() -> {
            int now = (int) counts.statistics().get(0).delivered();
            return handled.getAndSet(now) == now && now > 0;
        });
        sub.kill();

        assertThat(reader.writeLine("go").awaitSuccess().out().lines().count()).isGreaterThanOrEqualTo(handled.get());
        assertThatThrownBy(() -> counts.awaitHandled(20_000, PATIENCE)).isInstanceOf(PeerLostException.class);
    }

    @Test
    void aMemberThatWasStoppedUntilItsBacklogWentBackToTheGroupDoesNotWorkThroughIt() throws IOException {
        try (var impatient = ConnectionManager.open(AttrList.parse("peer-timeout=2s, redial-timeout=10m"))) {
            Publication<Count> jobs = impatient.publish("jobs", Count.class, AttrList.parse("retain=50000"));
            jobs.submitAll(Collections.nCopies(50_000, new Count(1)));
            impatient.listen(AttrList.empty().with("contact-file", folder.resolve("jobs")));
            Path out = folder.resolve("out");
            Child member = shell("exec tidegate sub jobs --from jobs --group g --attrs redial-timeout=0s > out");
            patiently().pollInterval(Duration.ofMillis(1)).until(() -> Files.exists(out) && Files.size(out) > 1000);

            member.signal("STOP");
            patiently().until(() -> jobs.subscribers() == 0);
            int written = Files.readAllLines(out).size();
            member.signal("CONT").awaitExit();

            assertThat(Files.readAllLines(out)).hasSizeLessThanOrEqualTo(written + 17);
            jobs.end();
            tidegate("sub jobs --from jobs --group g").awaitSuccess();
        }
    }

    @Test
    void aListeningSubscriberWithAMistypedNameFailsForTheEventsThatWaitForTheOther() {
        Child first = tidegate("sub s --contact-file listener --name archive");
        counts.connect(Contact.of(folder.resolve("listener")));
        first.kill();
        awaitSubscribers(0);
        submit(1, 3);

        Child mistyped = tidegate("sub s --contact-file listener --name archve");
        awaitSubscribers(1);
        submit(4, 4);
        counts.end();

        assertThat(mistyped.awaitExit()).as("%s", mistyped).isEqualTo(1);
        assertThat(mistyped.out()).isEqualTo("{\"n\":4}\n");
        assertThat(mistyped.err()).contains("3 events");
        assertThat(rest("--name archive")).isEqualTo(events(4));
    }

    @Test
    void aListeningSubscriberTakesANamedPublishersNextRunForItsRestart() throws IOException {
        Child sub = tidegate("sub t --contact-file listener");
        Child first = tidegate("pub t --to listener --name sensor").write(events(1));
        sub.awaitOut("{\"n\":1}");
        first.kill();
        write("in", events(2));

        assertSucceeds(tidegate("pub t in --to listener --name sensor"));

        assertThat(sub.awaitExit()).as("%s", sub).isEqualTo(1);
        assertThat(sub.out()).isEqualTo(events(1) + events(2));
        assertThat(sub.err()).contains("publisher sensor of 't' has restarted");
    }
}
