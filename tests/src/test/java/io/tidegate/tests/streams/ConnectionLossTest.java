package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Connection;
import io.tidegate.DeadlineException;
import io.tidegate.PeerLostException;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.AfterFailureMode;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tuple;

/**
 * The channel's state machine under random loss of its connection. The scripts are seeded; where a cut falls among the
 * bytes on their way is left to the threads.
 */
class ConnectionLossTest {
    private static final Duration GLANCE = Duration.ofMillis(3);

    enum Step {
        SMALL,
        BURST,
        ARRAY,
        BLOCK,
        TAKE,
        CUT,
        /** Waits for the redial, so that the steps after it meet a live connection. */
        REJOIN
    }

    /** Only a stream without {@code blocks} takes the direct path. */
    record Script(Route route, Dialler dialler, String queue, boolean blocks, List<Step> steps, boolean cutAfterEnd) {}

    @Provide
    Arbitrary<Script> scripts() {
        Arbitrary<Step> step = Arbitraries.frequency(
                Tuple.of(3, Step.SMALL),
                Tuple.of(2, Step.BURST),
                Tuple.of(1, Step.ARRAY),
                Tuple.of(3, Step.BLOCK),
                Tuple.of(5, Step.TAKE),
                Tuple.of(2, Step.CUT),
                Tuple.of(2, Step.REJOIN));
        return Combinators.combine(
                        Arbitraries.of(Route.SOCKET_TCP, Route.FABRIC_LOCAL),
                        Arbitraries.of(Dialler.class),
                        Arbitraries.of("2KiB", "4MiB"),
                        Arbitraries.of(false, true),
                        step.list().ofMinSize(15).ofMaxSize(40),
                        Arbitraries.of(false, true))
                .as(Script::new);
    }

    @Property(tries = 24, seed = "20251", shrinking = ShrinkingMode.OFF, afterFailure = AfterFailureMode.PREVIOUS_SEED)
    void atLeastOnceDeliversEverythingInOrderAndFlagsEveryRepeat(@ForAll("scripts") Script script) throws IOException {
        try (Rig rig = new Rig(script.route).open()) {
            var run = new Run(rig, script, "at-least-once");
            run.play();

            Seen.assertAtLeastOnce(run.events, run.source.last());
            assertThat(run.failures).isEmpty();
            run.closePublication(run.endInDoubt);
        }
    }

    @Property(tries = 24, seed = "20252", shrinking = ShrinkingMode.OFF, afterFailure = AfterFailureMode.PREVIOUS_SEED)
    void atMostOnceRepeatsNothingAndTellsOfEveryMissingEvent(@ForAll("scripts") Script script) throws IOException {
        try (Rig rig = new Rig(script.route).open()) {
            var run = new Run(rig, script, "at-most-once");
            run.play();

            long previous = 0;
            for (Seen event : run.events) {
                assertThat(event.number()).as("%s after %d", event, previous).isEqualTo(previous + event.missed() + 1);
                assertThat(event.redelivered()).isFalse();
                previous = event.number();
            }
            if (previous < run.source.last()) {
                assertThat(run.toldSinceLastEvent)
                        .as("a failure told of events %d to %d", previous + 1, run.source.last())
                        .isTrue();
            }
            run.closePublication(run.lastCut != null);
        }
    }

    /** One script's run, on the test's thread. */
    private static final class Run {
        final Source source;
        final List<Seen> events = new ArrayList<>();
        final List<PeerLostException> failures = new ArrayList<>();
        boolean toldSinceLastEvent;
        private boolean ended;
        private final Script script;
        private final Relayed link;
        Connection lastCut;
        /** Whether a cut may have fallen between the stream's end and its acknowledgement. */
        boolean endInDoubt;

        Run(Rig rig, Script script, String delivery) {
            this.script = script;
            Cargo cargo = script.blocks ? Cargo.BLOCK : Cargo.SMALL;
            source = new Source(Source.manager(rig, ""), Source.STREAM, cargo, "close-timeout=20ms");
            String settings = "delivery=" + delivery + ", queue=" + script.queue;
            link = Relayed.open(rig, script.dialler, source, settings, SubscriptionBuilder::open);
        }

        void play() {
            for (Step step : script.steps) {
                switch (step) {
                    case SMALL -> source.trySubmit(Cargo.SMALL);
                    case BURST -> IntStream.range(0, 50).forEach(i -> source.trySubmit(Cargo.SMALL));
                    case ARRAY -> source.trySubmit(Cargo.ARRAY);
                    case BLOCK -> source.trySubmit(script.blocks ? Cargo.BLOCK : Cargo.ARRAY);
                    case TAKE -> take(10, GLANCE);
                    case CUT -> cut();
                    case REJOIN -> rejoin();
                }
                source.publication.statistics().forEach(Auditor::assertAddsUp);
            }
            endInDoubt = script.cutAfterEnd || (lastCut != null && lastCut.isOpen());
            source.publication.end();
            if (script.cutAfterEnd) {
                cut();
            }
            // Only a failure excuses the end from coming, and only once the publisher has nothing more to send.
            patiently().pollInSameThread().until(() -> {
                boolean abandoned = source.publication.statistics().isEmpty();
                take(100_000, abandoned ? MOMENT : GLANCE);
                return ended || (abandoned && toldSinceLastEvent);
            });
        }

        /** Unless a cut excuses it, the publisher too must know that everything was handled. */
        void closePublication(boolean excused) {
            if (!excused) {
                source.awaitHandled();
            }
            try {
                source.publication.close();
            } catch (PeerLostException | DeadlineException unsure) {
                assertThat(excused).as("a cut excuses %s", unsure).isTrue();
            }
        }

        private void cut() {
            source.manager.connections().forEach(connection -> lastCut = connection);
            link.relay().cut();
        }

        private void rejoin() {
            patiently().until(() -> (lastCut == null || !lastCut.isOpen()) && source.publication.subscribers() == 1);
        }

        /** Takes events until there is a pause, a failure or the end. */
        private void take(int most, Duration pause) {
            try {
                for (int i = 0; i < most && !ended; i++) {
                    Item item = link.subscription().next(pause);
                    ended = item == null;
                    if (!ended) {
                        events.add(Seen.of(item, link.subscription().info()));
                        toldSinceLastEvent = false;
                    }
                }
            } catch (PeerLostException e) {
                failures.add(e);
                toldSinceLastEvent = true;
            } catch (DeadlineException paused) {
                // The next step meets the connection as it is.
            }
        }
    }
}
