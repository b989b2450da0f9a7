package io.tidegate.tests.cli;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DynamicEvent;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code sub} and {@code stat} with several processes. */
class SeveralProcessesTest extends CommandFixture {
    private final List<ConnectionManager> managers = new ArrayList<>();

    record Count(long n) {}

    @AfterEach
    void closeManagers() {
        managers.forEach(manager -> catchThrowable(manager::close));
    }

    private ConnectionManager manager(String name, boolean listens) {
        var manager = ConnectionManager.open(AttrList.parse("queue=4KiB, close-timeout=0s, name=" + name));
        managers.add(manager);
        if (listens) {
            manager.listen(
                    AttrList.empty().with("contact-file", contactOf(name).file().orElseThrow()));
        }
        return manager;
    }

    private Contact contactOf(String name) {
        return Contact.of(folder.resolve("run/" + name + ".contact"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--from run/a.contact --from run/b.contact", "--from run --publishers 2"})
    void subTakesSeveralPublishersAndSaysWhichEachEventIsFrom(String from) {
        List<Publication<Count>> both = Stream.of("a", "b")
                .map(name -> manager(name, true).publish("s", Count.class))
                .toList();
        Child sub = tidegate("sub s --envelope " + from);
        for (Publication<Count> counts : both) {
            counts.awaitSubscribers(1, PATIENCE);
            counts.awaitHandled(counts.submit(new Count(7), AttrList.parse("unit=kelvin")), PATIENCE);
            counts.end();
        }

        assertSucceeds(sub);
        String line =
                "{\"stream\":\"s\",\"publisher\":\"%s\",\"sequence\":1,\"attributes\":{\"unit\":\"kelvin\"},\"event\":{\"n\":7}}";
        assertThat(sub.out().lines()).containsExactly(line.formatted("a"), line.formatted("b"));
    }

    @Test
    void subGoesOnWithTheOthersWhenOnePublisherIsLostAndThenFails() {
        ConnectionManager lost = manager("a", true);
        Publication<Count> first = lost.publish("s", Count.class);
        Publication<Count> second = manager("b", true).publish("s", Count.class);
        Child sub = tidegate("sub s --from run/a.contact --from run/b.contact --attrs redial-timeout=0s");
        first.awaitSubscribers(1, PATIENCE);
        second.awaitSubscribers(1, PATIENCE);
        lost.close();
        sub.awaitErr("publisher a");
        second.submit(new Count(1));
        second.end();

        assertThat(sub.awaitExit()).isOne();
        assertThat(sub.out()).isEqualTo(events(1));
    }

    @Test
    void subFailsWhenTheOnlyPublisherInItsFolderIsLost() {
        ConnectionManager lost = manager("a", true);
        Publication<Count> counts = lost.publish("s", Count.class);
        Child sub = tidegate("sub s --from run/ --attrs redial-timeout=0s");
        counts.awaitSubscribers(1, PATIENCE);
        lost.close();

        assertThat(sub.awaitExit()).isOne();
    }

    @Test
    void statReachesAProcessThatOnlyDialsAndNamesItAsTheBottleneckOfAChain() {
        Publication<Count> raw = manager("source", true).publish("raw", Count.class);
        ConnectionManager filter = manager("filter", true);
        Publication<Count> clean = filter.publish("clean", Count.class);
        manager("sink", false)
                .subscribe("clean", Count.class)
                .from(contactOf("filter"))
                .onEvent(count -> Thread.sleep(PATIENCE.toMillis()));
        filter.subscribe("raw", Count.class).from(contactOf("source")).onEvent(count -> clean.submit(count));
        CompletableFuture.runAsync(() -> LongStream.range(0, 1000).forEach(n -> raw.submit(new Count(n), PATIENCE)));
        patiently()
                .until(() -> clean.statistics().get(0).holdingUp()
                        && raw.statistics().get(0).holdingUp()
                        && raw.statistics().get(0).delivered() == clean.lastSequence());

        String out =
                tidegate("stat run/ --attrs connect-timeout=45s").awaitSuccess().out();
        assertThat(out)
                .contains("\nsink at ", "filter at ", "source at ")
                .containsPattern(
                        "Bottleneck: sink. Its handler of clean is busy \\d+% of the time. It has [0-9]+ events of clean from filter to go, and holds up filter and, through that, source.");
        assertThat(tidegate("stat run/filter.contact --peers --json --attrs connect-timeout=45s")
                        .awaitSuccess()
                        .out()
                        .lines()
                        .map(line -> DynamicEvent.fromJson(line).get("name")))
                .containsExactlyInAnyOrder("filter", "sink", "source");
    }
}
