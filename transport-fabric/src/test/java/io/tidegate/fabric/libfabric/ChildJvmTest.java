package io.tidegate.fabric.libfabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidegate.fabric.libfabric.Rig.Pair;
import io.tidegate.fabric.testing.NeedsLibfabric;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What libfabric does to a whole process: its signal handlers, and its files. */
@NeedsLibfabric
class ChildJvmTest {
    @TempDir
    Path folder;

    private Process child;

    static Stream<Arguments> providersAndJdks() {
        return Stream.of(System.getProperty("java.home"), System.getenv("TIDEGATE_TEST_JDK25"))
                .filter(home -> home != null && !home.isEmpty())
                .flatMap(home -> Stream.of(Arguments.of("tcp", home), Arguments.of("shm", home)));
    }

    @AfterEach
    void stop() throws Exception {
        child.destroyForcibly().waitFor(30, TimeUnit.SECONDS);
        ShmFiles.sweep(ShmFiles.FOLDER);
    }

    @ParameterizedTest
    @MethodSource("providersAndJdks")
    void nullChecksAreHarmlessNewPeersConnectAndSigtermRunsHooks(String name, String javaHome) throws Exception {
        start(name, javaHome);
        assertThat(childFiles()).hasSize(name.equals("shm") ? 3 : 0);

        child.destroy();
        assertThat(child.waitFor(30, TimeUnit.SECONDS)).isTrue();
        assertThat(child.exitValue()).as(output()).isEqualTo(128 + 15);
        assertThat(output()).contains("hook ran").doesNotContain("WARNING", "Exception");
        assertThat(childFiles()).isEmpty();
    }

    @Test
    void theNextEndpointSweepsTheFilesOfAKilledProcess() throws Exception {
        start("shm", System.getProperty("java.home"));
        assertThat(childFiles()).isNotEmpty();
        assertThat(child.destroyForcibly().waitFor(30, TimeUnit.SECONDS)).isTrue();

        try (var rig = new Rig()) {
            rig.connect("shm");
        }
        assertThat(childFiles()).isEmpty();
    }

    private void start(String name, String javaHome) throws Exception {
        child = new ProcessBuilder(
                        Path.of(javaHome, "bin", "java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Child.class.getName(),
                        name)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("output").toFile())
                .start();
        await().atMost(Duration.ofSeconds(90)).until(() -> output().contains("ready") || !child.isAlive());
        assertThat(output()).contains("ready");
    }

    private String output() throws Exception {
        return Files.readString(folder.resolve("output"));
    }

    private List<File> childFiles() {
        return List.of(ShmFiles.FOLDER
                .toFile()
                .listFiles((dir, file) -> file.startsWith("ofi-tidegate-") && file.contains("-" + child.pid() + "-")));
    }

    static final class Child {
        static volatile int[] target;
        static volatile long sum;

        public static void main(String[] arguments) throws Exception {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
            long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
            var faults = new Thread(Child::takeFaults);
            faults.start();
            var rig = new Rig();
            OfiProvider hub = rig.provider(arguments[0]);
            exchange(rig, rig.connect(hub, rig.provider(arguments[0])));
            faults.join();
            takeFaults();
            exchange(rig, rig.connect(rig.provider(arguments[0]), hub));
            System.out.println("ready");
            while (System.nanoTime() - deadline < 0) {
                hub.poll();
            }
        }

        private static void exchange(Rig rig, Pair pair) {
            rig.send(pair.near(), 100);
            rig.deliver(pair.near(), pair.far());
        }

        /** Compiled code finds both a null and a safepoint by taking SIGSEGV. */
        private static void takeFaults() {
            var collector = new Thread(() -> Stream.generate(() -> 0).limit(10).forEach(i -> System.gc()));
            collector.start();
            int[] some = {1};
            for (int i = 1; i <= 5_000_000 || collector.isAlive(); i++) {
                target = i % 1_000_000 == 0 ? null : some;
                try {
                    sum += target.length;
                } catch (NullPointerException e) {
                    sum--;
                }
            }
        }
    }
}
