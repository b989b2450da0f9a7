package io.tidegate.tests.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import io.tidegate.examples.stencil.Rank;
import io.tidegate.examples.stencil.Stager;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StencilTest {
    private static final int SIDE = 512;

    @TempDir
    Path folder;

    @Test
    void threeRanksUnderMpirunStageWhatASerialRunComputes() throws IOException {
        requireOpenMpi();
        List<String> command = new ArrayList<>(List.of("mpirun", "-n", "3", "--host", "localhost:3"));
        command.addAll(List.of("--oversubscribe", "--bind-to", "none"));
        command.addAll(List.of("--mca", "oob_tcp_if_include", "lo", "--mca", "btl_tcp_if_include", "lo"));
        if (output("id -u").strip().equals("0")) {
            command.add("--allow-run-as-root");
        }
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Rank.class.getName()));

        try (Child stager = Child.java(Stager.class, "3").in(folder).start();
                Child mpirun = Child.command(command.toArray(String[]::new))
                        .env("SLURM_PROCID", "0")
                        .env("SLURM_STEP_NUM_TASKS", "1")
                        .in(folder)
                        .start()) {
            assertThat(mpirun.awaitSuccess().out()).contains("rank 0 of 3", "rank 1 of 3", "rank 2 of 3");
            stager.awaitSuccess();
        }
        assertStagedFieldsAreRight(3);
    }

    @Test
    void ranksTakeTheirPlaceFromSlurmOrPmiAndWorkOverSockets() throws IOException {
        try (Child stager = Child.java(Stager.class, "2").in(folder).start();
                Child first = rank("SLURM_PROCID", 0, "SLURM_STEP_NUM_TASKS");
                Child second = rank("PMI_RANK", 1, "PMI_SIZE")) {
            assertThat(first.awaitSuccess().out()).contains("rank 0 of 2");
            assertThat(second.awaitSuccess().out()).contains("rank 1 of 2");
            stager.awaitSuccess();
        }
        assertStagedFieldsAreRight(2);
    }

    private Child rank(String rankVariable, int rank, String sizeVariable) {
        return Child.java(Rank.class)
                .env(rankVariable, Integer.toString(rank))
                .env(sizeVariable, "2")
                .env("TIDEGATE_ATTRS", "transport=socket")
                .in(folder)
                .start();
    }

    /** Computes the whole plate in one array, with a row of zeros above and below. */
    private void assertStagedFieldsAreRight(int ranks) throws IOException {
        int cells = ranks * SIDE * SIDE;
        double[] plate = new double[cells + 2 * SIDE];
        double[] next = plate.clone();
        for (int i = 0; i < cells; i++) {
            plate[SIDE + i] = isEdge(i) ? 0 : (i / SIDE + i % SIDE) % 100;
        }
        for (int step = 1; step <= 100; step++) {
            for (int i = SIDE; i < SIDE + cells; i++) {
                next[i] = isEdge(i) ? 0 : (plate[i - SIDE] + plate[i + SIDE] + plate[i - 1] + plate[i + 1]) / 4;
            }
            System.arraycopy(next, 0, plate, 0, plate.length);
            if (step % 20 == 0) {
                assertThat(Arrays.mismatch(staged(step), Arrays.copyOfRange(plate, SIDE, SIDE + cells)))
                        .as("the first wrong cell of step %d", step)
                        .isEqualTo(-1);
            }
        }
    }

    private static boolean isEdge(int cell) {
        return cell % SIDE == 0 || cell % SIDE == SIDE - 1;
    }

    private double[] staged(int step) throws IOException {
        byte[] bytes = Files.readAllBytes(folder.resolve("run/step-" + step + ".bin"));
        double[] cells = new double[bytes.length / Double.BYTES];
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asDoubleBuffer().get(cells);
        return cells;
    }

    private static void requireOpenMpi() {
        if (!output("mpirun --version").contains("Open MPI")) {
            String reason = "StencilTest.threeRanksUnderMpirunStageWhatASerialRunComputes needs Open MPI's mpirun"
                    + " on PATH (on Debian: apt-get install openmpi-bin)";
            assertThat(System.getenv("CI"))
                    .as("%s, and CI=true allows no skip", reason)
                    .isNotEqualTo("true");
            // Maven counts skipped tests, but does not show their reasons.
            System.err.println("skipped: " + reason);
            abort(reason);
        }
    }

    private static String output(String line) {
        try (Child child = Child.command("sh", "-c", line).start()) {
            child.awaitExit();
            return child.out();
        }
    }
}
