package io.tidegate.tests.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The chaos run on each transport. The system properties {@code chaos.seed} and {@code chaos.seconds} choose the plan,
 * and {@code chaos.routes} is a pattern for the routes to run. A seed fixes the terms, the events and the faults, though
 * not how the processes interleave.
 */
@Tag("long")
class ChaosTest {
    private static final long SEED = Long.getLong("chaos.seed", 1);
    private static final Duration LENGTH = Duration.ofSeconds(Long.getLong("chaos.seconds", 10));

    /** libfabric's shm runs only when named, as scripts/test does for 2.x: with 1.17, a kill can hang the others. */
    static Stream<Route> routes() {
        String wanted = System.getProperty("chaos.routes", "(?!FABRIC_SHM|FABRIC_VERBS).*");
        return Stream.of(Route.values())
                .filter(route -> route != Route.PLUGIN && route.name().matches(wanted));
    }

    @ParameterizedTest
    @MethodSource("routes")
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void nothingIsSilentlyLostAndNothingLeaks(Route route, @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws IOException {
        String run = route + " with -Dchaos.seed=" + SEED + " -Dchaos.seconds=" + LENGTH.toSeconds();
        try (Rig rig = new Rig(route).open();
                var conductor = new Conductor(rig, new Plan(SEED), folder)) {
            conductor.conduct(LENGTH);
        } catch (Exception | AssertionError e) {
            throw new AssertionError(run + " did not finish; the logs are in " + folder, e);
        }

        var checker = new Checker(Journal.readAll(folder));
        System.out.println(run + ": " + checker.tally());
        assertThat(checker.findings(least(route)))
                .as("%s; the logs are in %s", run, folder)
                .isEmpty();
    }

    /** What a run must have had in it, to prove anything. */
    private static Map<String, Integer> least(Route route) {
        Map<String, Integer> least = new TreeMap<>();
        for (Plan.Kind kind : Plan.Kind.values()) {
            least.put(kind.name(), kind.needsRelay() && !Conductor.isRelayed(route) ? 0 : 1);
        }
        for (String terms : List.of("at-least-once", "block", "drop-oldest", "latest", "disconnect", "with blocks")) {
            least.put("events " + terms, 20);
        }
        for (Plan.Trait trait : Plan.Trait.values()) {
            least.put("events " + trait, 20);
        }
        for (String resource :
                List.of(Usage.HEAP, Usage.DIRECT, "send-memory", "descriptors", "threads", "registrations")) {
            least.put("measures of " + resource, Plan.SURVIVORS.size());
        }
        least.putAll(Map.of(
                "measures of shared-files",
                1,
                "events checked",
                2000,
                "events redelivered",
                1,
                "events retained",
                1,
                "clean shutdowns",
                2,
                "events reported missed",
                1,
                "connections lost",
                5));
        return least;
    }
}
