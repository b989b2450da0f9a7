package io.tidegate.tests.failures;

import static io.tidegate.tests.support.Rig.patiently;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.tests.support.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** Waiting costs next to nothing. */
interface IdleChecks {
    Duration WATCH = Duration.ofSeconds(2);

    /** A schedule whose first window is an hour away. */
    private static String shutWindow() {
        return "pull.period=2h, pull.windows=60min..61min, pull.base=" + Instant.now();
    }

    @Test
    default void idlePeersUseUnderOnePercentOfACoreAlsoWithOffersBehindAShutWindow(Rig rig) throws IOException {
        // Registering the bean is work that is done once, a second after the start.
        try (var sender = new Tenant(rig.route.settings("jmx=false"));
                var receiver = new Tenant(rig.route.settings("jmx=false"))) {
            sender.feed(receiver, rig);
            sender.deliver(receiver, 8 * MIB);
            assertIdle(sender, receiver);

            receiver.ask("reschedule", shutWindow());
            assertThat(sender.count("offer", 20, 0, MIB)).isEqualTo(20);
            patiently().until(() -> receiver.count("waiting") == 20);
            assertIdle(sender, receiver);

            assertThat(receiver.count("handled")).isEqualTo(1);
            receiver.ask("reschedule", "");
            patiently().until(() -> receiver.count("handled") == 21);
        }
    }

    private static void assertIdle(Tenant sender, Tenant receiver) throws IOException {
        watch(Rig.MOMENT, sender, receiver);
        long start = System.nanoTime();
        var before = Map.of(sender, cpuNanos(sender), receiver, cpuNanos(receiver));
        watch(WATCH, sender, receiver);
        for (Tenant tenant : before.keySet()) {
            Map<String, Long> used = cpuNanos(tenant);
            used.replaceAll((thread, nanos) -> nanos - before.get(tenant).getOrDefault(thread, 0L));
            assertThat(used.values().stream().mapToLong(Long::longValue).sum())
                    .as("nanoseconds of CPU time: %s", used)
                    .isLessThan((System.nanoTime() - start) / 100);
        }
    }

    private static void watch(Duration time, Tenant sender, Tenant receiver) {
        Awaitility.await()
                .during(time)
                .atMost(Rig.PATIENCE)
                .until(() -> sender.process.isAlive() && receiver.process.isAlive());
    }

    /** A thread that libfabric starts inherits its starter's name, so it counts too. */
    private static Map<String, Long> cpuNanos(Tenant tenant) throws IOException {
        Map<String, Long> nanos = new HashMap<>();
        try (var threads = Files.newDirectoryStream(Path.of("/proc/" + tenant.process.pid() + "/task"))) {
            for (Path thread : threads) {
                try {
                    String name = Files.readString(thread.resolve("comm")).trim();
                    if (name.startsWith("tidegate")) {
                        String times = Files.readString(thread.resolve("schedstat"));
                        nanos.put(name + " " + thread.getFileName(), Long.valueOf(times.split(" ", 2)[0]));
                    }
                } catch (IOException e) {
                    // Only a thread that has just ended may be unreadable.
                    assertThat(thread).as(e.toString()).doesNotExist();
                }
            }
        }
        assertThat(nanos).anySatisfy((thread, used) -> {
            assertThat(thread).startsWith("tidegate-netw");
            assertThat(used).isPositive();
        });
        return nanos;
    }
}
