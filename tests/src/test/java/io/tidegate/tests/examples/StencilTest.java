package io.tidegate.tests.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.examples.stencil.Analysis;
import io.tidegate.examples.stencil.Rank;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Python's tests run the example under mpirun, and compare it with a serial computation. */
class StencilTest {
    @Test
    void ranksTakeTheirPlaceFromSlurmOrPmiAndGiveWhatOneRankDoes(@TempDir Path alone, @TempDir Path split)
            throws IOException {
        try (Child analysis = Child.java(Analysis.class).in(alone).start();
                Child only = rank().in(alone).start()) {
            assertThat(only.awaitSuccess().out()).contains("rank 0 of 1");
            analysis.awaitSuccess();
        }
        try (Child analysis = Child.java(Analysis.class).in(split).start();
                Child first = rank().env("SLURM_PROCID", "0")
                        .env("SLURM_STEP_NUM_TASKS", "2")
                        .in(split)
                        .start();
                Child second = rank().env("PMI_RANK", "1")
                        .env("PMI_SIZE", "2")
                        .in(split)
                        .start()) {
            assertThat(first.awaitSuccess().out()).contains("rank 0 of 2");
            assertThat(second.awaitSuccess().out()).contains("rank 1 of 2");
            analysis.awaitSuccess();
        }
        for (String file : List.of("run/mean-5.bin", "run/mean-10.bin")) {
            assertThat(split.resolve(file)).hasSize(31 * 31 * Double.BYTES).hasSameBinaryContentAs(alone.resolve(file));
        }
    }

    private static Child.Builder rank() {
        return Child.java(Rank.class, "1", "31", "10").env("TIDEGATE_ATTRS", "transport=socket");
    }
}
