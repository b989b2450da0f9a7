package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ConnectionManager;
import io.tidegate.tests.support.Child;
import io.tidegate.tests.support.Rig;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two processes whose handlers send each other blocks, under small memory caps, never hang in silence. */
interface FloodChecks {
    @Test
    default void aFloodThatFitsTheCapsRunsToItsEnd(Rig rig) {
        ConnectionManager manager = rig.manager(Flood.CAPS);
        var here = new Flood(manager, 1, UnaryOperator.identity());
        try (Child there = start(rig, manager, Flood.CAPS, 1)) {
            patiently().until(() -> here.spent.get() == Flood.SEEDS);
            rig.onlyConnection(manager);

            there.closeInput();
            here.finish();

            assertThat(there.awaitSuccess().out()).doesNotContain(Flood.GAVE_UP);
            assertThat(here.gaveUp).isNotDone();
        }
    }

    @ParameterizedTest
    @CsvSource({"submit-timeout, 300ms", "peer-timeout, 3s"})
    default void aFloodThatOutgrowsTheCapsMeetsAClearTimeoutAndTheStreamsGoOn(String setting, String value, Rig rig) {
        String settings = Flood.CAPS + ", " + setting + "=" + value;
        ConnectionManager manager = rig.manager(settings);
        var here = new Flood(manager, 2, UnaryOperator.identity());
        try (Child there = start(rig, manager, settings, 2)) {
            patiently().until(() -> here.gaveUp.isDone() || there.out().contains(Flood.GAVE_UP));

            long blocker =
                    here.gaveUp.isDone() ? there.pid() : ProcessHandle.current().pid();
            String message = blocker == there.pid() ? here.gaveUp.join() : there.awaitOut(Flood.GAVE_UP);
            assertThat(message).contains("memory.send", blocker + "@", "(" + setting + ")");
            rig.onlyConnection(manager);
            there.closeInput();
            here.finish();
            there.awaitSuccess();
        }
    }

    private static Child start(Rig rig, ConnectionManager peer, String settings, int answers) {
        return Child.java(
                        Flood.class,
                        rig.route.settings(settings).toString(),
                        rig.listen(peer).toString(),
                        Integer.toString(answers))
                .start();
    }
}
