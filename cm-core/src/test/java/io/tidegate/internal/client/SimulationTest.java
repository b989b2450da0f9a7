package io.tidegate.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The channels keep their promises in any order of events. {@code -Dsimulation.histories=N} runs more. */
@Timeout(600)
class SimulationTest {
    private static final int HISTORIES = Integer.getInteger("simulation.histories", 10_000);

    private final java.io.PrintStream err = System.err;

    @BeforeEach
    void silenceTheLog() {
        System.setErr(new java.io.PrintStream(java.io.OutputStream.nullOutputStream()));
    }

    @AfterEach
    void restoreTheLog() {
        System.setErr(err);
    }

    @Test
    void everyEventIsHandledOrReportedAndNobodyWaitsForEver() {
        assertThat(firstFailure(PlantedFault.NONE)).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
    void aPlantedFaultIsFound(PlantedFault fault) {
        assertThat(firstFailure(fault)).isPresent();
    }

    @Test
    void aSeedGivesTheSameHistoryEachTime() {
        for (long seed = 0; seed < 50; seed++) {
            List<String> first = new ArrayList<>();
            List<String> second = new ArrayList<>();
            new History(seed, PlantedFault.NONE, first).run();
            new History(seed, PlantedFault.NONE, second).run();
            assertThat(second).isEqualTo(first).isNotEmpty();
        }
    }

    /** Returns the story of the first history that breaks a promise. */
    private static Optional<String> firstFailure(PlantedFault fault) {
        for (long seed = 0; seed < HISTORIES; seed++) {
            if (failure(seed, fault, null) != null) {
                List<String> notes = new ArrayList<>();
                Throwable failure = failure(seed, fault, notes);
                return Optional.of(String.join("\n", notes) + "\nseed " + seed + ": " + failure);
            }
        }
        return Optional.empty();
    }

    static Throwable failure(long seed, PlantedFault fault, List<String> notes) {
        try {
            new History(seed, fault, notes).run();
            return null;
        } catch (AssertionError | RuntimeException e) {
            return e;
        }
    }
}
