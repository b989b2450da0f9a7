package io.tidegate.tests.rdma;

import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.DynamicEvent;
import io.tidegate.cli.Main;
import io.tidegate.tests.conformance.WindowChecks.Windows;
import io.tidegate.tests.rdma.Kernel.Counters;
import io.tidegate.tests.support.Child;
import io.tidegate.tests.support.Trace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command, as a user with a locked-memory limit runs it. */
class CommandChecks {
    @TempDir
    Path folder;

    private final Counters card = Counters.of("rxe0");

    @Test
    void stageMovesATreeOverVerbsInsideItsWindowsWithNoOtherSetting() throws IOException {
        Map<String, Integer> files = Map.of("step/a.bin", 21 * MIB + 3, "step/deep/b.bin", 5 * MIB, "notes", 100);
        for (var file : files.entrySet()) {
            var bytes = new byte[file.getValue()];
            new Random(bytes.length).nextBytes(bytes);
            Path path = folder.resolve("run").resolve(file.getKey());
            Files.createDirectories(path.getParent());
            Files.write(path, bytes);
        }
        var windows = new Windows(Instant.EPOCH, Duration.ofMillis(400), Duration.ofSeconds(1));

        try (Child receiver = onItsOwnHost(
                "stage",
                "receive",
                "copy",
                "--listen",
                "10.77.0.1:7000",
                "--senders",
                "1",
                "--trace",
                "trace",
                "--attrs",
                windows.toString())) {
            receiver.awaitErr("10.77.0.1:7000");
            try (Child sender = onItsOwnHost("stage", "send", "run", "--to", "10.77.0.1:7000")) {
                sender.awaitSuccess();
            }
            receiver.awaitSuccess();
        }

        files.keySet()
                .forEach(name -> assertThat(folder.resolve("copy/run").resolve(name))
                        .hasSameBinaryContentAs(folder.resolve("run").resolve(name)));
        Trace trace = Trace.read(folder.resolve("trace"));
        assertThat(trace.chunks().stream().mapToLong(Trace.Span::bytes).sum()).isGreaterThan(26L * MIB);
        trace.chunks().forEach(windows::numberOf);
        card.assertCarried(26L * MIB);
    }

    @Test
    void theDemoPassesOnVerbs() {
        // Several JVMs start at once on an emulated CPU, which can outlast the default connect-timeout.
        String settings = "fabric.provider=verbs, fabric.device=rxe0, connect-timeout=2m";
        try (Child demo = limitedTo(64, "demo", "--json", "--attrs", settings).start()) {
            DynamicEvent summary = DynamicEvent.fromJson(demo.awaitSuccess().out());

            assertThat(summary.get("ok")).isEqualTo(true);
            assertThat(summary.get("transport")).isEqualTo("fabric/verbs");
            card.assertCarried(((Number) summary.get("stagedBytes")).longValue());
        }
    }

    @Test
    void infoCallsVerbsAvailableOnlyWhereItWorks() {
        assertThat(verbsIn(limitedTo(64, "info"))).endsWith("  available");
        assertThat(verbsIn(limitedTo(8, "info"))).contains("unavailable", "locked-memory limit is 8 MiB");
        assertThat(verbsIn(limitedTo(64, "info").env("FI_VERBS_IFACE", "ib9"))).contains("unavailable", "IP address");
    }

    private static String verbsIn(Child.Builder info) {
        try (Child child = info.start()) {
            return child.awaitSuccess().awaitOut("fabric/verbs");
        }
    }

    /** A /dev/shm of its own rules out `local`. A user namespace allows that, and lifts no limit. */
    private Child onItsOwnHost(String... arguments) {
        return limitedTo(64, arguments)
                .under(
                        "unshare",
                        "--map-current-user",
                        "--keep-caps",
                        "--mount",
                        "sh",
                        "-c",
                        "mount -t tmpfs own /dev/shm && exec setpriv --inh-caps=-all --ambient-caps=-all \"$@\"",
                        "-")
                .start();
    }

    private Child.Builder limitedTo(int mebibytes, String... arguments) {
        return Child.java(Main.class, arguments).in(folder).under("prlimit", "--memlock=" + mebibytes * MIB);
    }
}
