package io.tidegate.tests.cli;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import java.io.IOException;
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
