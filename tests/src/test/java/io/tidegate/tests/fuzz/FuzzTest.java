package io.tidegate.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.tidegate.fabric.protocol.RingTarget;
import io.tidegate.internal.handshake.ContactTarget;
import io.tidegate.internal.handshake.HandshakeTarget;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each {@link Target}. Jazzer leaves an input that fails in {@code target/fuzz/TARGET}; once the fault is mended,
 * move it to {@code src/test/resources/fuzz/TARGET}, under a name that tells the fault.
 */
class FuzzTest {
    private static final int SECONDS = Integer.getInteger("fuzz.seconds", 4);
    private static final int GRACE_SECONDS = 120;
    private static final Path MODULE = Path.of(System.getProperty("tidegate.root"), "tests");
    private static final Pattern RUNS = Pattern.compile("Done (\\d+) runs in \\d+ second");

    static List<Class<? extends Target>> targets() {
        return List.of(
                AttributesTarget.class,
                ContactTarget.class,
                DatagramTarget.class,
                EventTarget.class,
                EvpathTarget.class,
                FramesTarget.class,
                HandshakeTarget.class,
                JsonTarget.class,
                RingTarget.class,
                WhereTarget.class);
    }

    @ParameterizedTest
    @MethodSource("targets")
    void seedsAreAcceptedAndFindingsStayMended(Class<? extends Target> type) throws Exception {
        try (Target target = type.getConstructor().newInstance()) {
            List<byte[]> seeds = target.seeds();
            for (int i = 0; i < seeds.size(); i++) {
                assertThat(target.take(seeds.get(i))).as("seed %d", i).isTrue();
            }
            for (Path finding : findings(type)) {
                assertThatCode(() -> target.take(Files.readAllBytes(finding)))
                        .as("%s", finding)
                        .doesNotThrowAnyException();
            }
        }
    }

    @Tag("long")
    @Timeout(value = 1, unit = TimeUnit.DAYS) // the process has the deadline, which grows with fuzz.seconds
    @ParameterizedTest
    @MethodSource("targets")
    void jazzerFindsNothing(Class<? extends Target> type, @TempDir Path corpus) throws Exception {
        int seeds = fill(corpus, type);
        Path results = Files.createDirectories(MODULE.resolve("target/fuzz").resolve(type.getSimpleName()));
        Path log = results.resolve("log");
        Process jazzer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-XX:MaxDirectMemorySize=256m",
                        "-XX:+UseSerialGC",
                        "-XX:-OmitStackTraceInFastThrow",
                        "-cp",
                        System.getProperty("java.class.path"),
                        "com.code_intelligence.jazzer.Jazzer",
                        "--target_class=" + Fuzzer.class.getName(),
                        "--target_args=" + type.getName(),
                        "--instrumentation_includes=io.tidegate.**",
                        "--custom_hook_includes=io.tidegate.**",
                        "-max_total_time=" + SECONDS,
                        "-max_len=8192",
                        "-timeout=30",
                        corpus.toString())
                .directory(results.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            boolean ended = jazzer.waitFor(SECONDS + GRACE_SECONDS, TimeUnit.SECONDS);
            String output = Files.readString(log, StandardCharsets.ISO_8859_1);
            Matcher runs = RUNS.matcher(output);
            assertThat(ended && jazzer.exitValue() == 0 && runs.find())
                    .as("see %s, which ends:%n%s", log, output.substring(Math.max(0, output.length() - 8000)))
                    .isTrue();
            assertThat(Long.parseLong(runs.group(1))).isGreaterThan(seeds);
            System.out.println(type.getSimpleName() + ": " + runs.group() + "s");
        } finally {
            jazzer.destroyForcibly().waitFor(GRACE_SECONDS, TimeUnit.SECONDS);
        }
    }

    private static int fill(Path corpus, Class<? extends Target> type) throws Exception {
        for (Path finding : findings(type)) {
            Files.copy(finding, corpus.resolve(finding.getFileName()));
        }
        try (Target target = type.getConstructor().newInstance()) {
            List<byte[]> seeds = target.seeds();
            for (int i = 0; i < seeds.size(); i++) {
                Files.write(corpus.resolve("seed-" + i), seeds.get(i));
            }
            return seeds.size();
        }
    }

    private static List<Path> findings(Class<?> type) throws IOException {
        Path folder = MODULE.resolve("src/test/resources/fuzz").resolve(type.getSimpleName());
        try (Stream<Path> files = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
            return files.sorted().toList();
        }
    }
}
