package io.tidegate.fabric.ring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@link RingRaces} under jcstress. {@code -Dtidegate.stress.millis} lengthens each of its runs. */
@Tag("long")
class RingOrderingTest {
    private static final int MINUTES = 20;

    @Test
    @Timeout(value = MINUTES + 1, unit = TimeUnit.MINUTES)
    void noRaceHasAForbiddenOutcome(@TempDir Path folder) throws Exception {
        assumeTrue(Runtime.getRuntime().availableProcessors() > 1, "a race needs two CPUs");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                "org.openjdk.jcstress.Main",
                "-time",
                System.getProperty("tidegate.stress.millis", "700"),
                "-jvmArgs",
                "-XX:+UseParallelGC"));
        // Each state maps a ring, so few are kept at once.
        command.addAll(List.of("-v -c 2 -f 1 -fsm 1 -iters 5 -sc false -strideSize 64 -strideCount 8".split(" ")));
        Path log = folder.resolve("jcstress.log");
        Process jcstress = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(jcstress.waitFor(MINUTES, TimeUnit.MINUTES)).isTrue();
        } finally {
            jcstress.descendants().forEach(ProcessHandle::destroyForcibly);
            jcstress.destroyForcibly();
        }

        String output = Files.readString(log);
        assertThat(jcstress.exitValue()).as(output).isZero();
        String results = output.substring(output.indexOf("RUN RESULTS"));
        System.out.println(results);
        assertThat(RingRaces.class.getClasses())
                .isNotEmpty()
                .allSatisfy(race -> assertThat(results).contains("[OK] " + race.getCanonicalName()));
    }
}
