package io.tidegate.tests.failures;

import static io.tidegate.tests.support.Rig.patiently;
import static io.tidegate.tests.support.Shape.KIB;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import io.tidegate.tests.support.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Memory follows the settings, and not the heap, the load or the past. */
interface MemoryChecks {
    int HEAP = 32 * MIB;
    int CAP = 8 * MIB;
    int QUEUE = MIB;
    String EXPOSURES = ".*\\.(FetchServer\\$Exposed|SlabExposure)";
    String REGISTRATIONS = ".*\\.nativecalls\\.Region";
    String EVERYTHING = "io\\.tidegate\\..*";

    /** What a process holds, in bytes. */
    record Footprint(long heap, long direct, long mapped, long peakResident) {
        static Footprint of(Tenant tenant) throws IOException {
            return new Footprint(
                    tenant.count("heap"),
                    tenant.count("buffers", "direct"),
                    tenant.count("buffers", "mapped"),
                    Introspection.kernelFigure(Path.of("/proc/" + tenant.process.pid() + "/status"), "VmHWM"));
        }

        /** The bounds are those of docs/reference/limits.md. */
        void assertGrewWithinBounds(Tenant tenant, String load) throws IOException {
            Footprint now = of(tenant);
            long queued = 2L * (QUEUE + 4 * KIB) + 128 * KIB + 320 * KIB;
            // A receiver on `local` also maps the sender's blocks.
            long blocks = 2L * (CAP + CAP / 8 + 4 * MIB);
            assertThat(now.heap - heap).as("heap, with %s", load).isLessThan(2 * MIB);
            assertThat(now.direct - direct).as("direct memory, with %s", load).isLessThanOrEqualTo(queued);
            // Another thread unmaps the retired slabs that the collector has just found.
            patiently()
                    .untilAsserted(() -> assertThat(tenant.count("buffers", "mapped") - mapped)
                            .as("mapped memory, with %s", load)
                            .isLessThanOrEqualTo(blocks));
            // This also sees what C code takes, and what came and went. The JVM needs some for compiled code.
            assertThat(now.peakResident - peakResident)
                    .as("peak resident memory, with %s", load)
                    .isLessThan(HEAP + queued + blocks + 32 * MIB);
        }
    }

    @Test
    default void tenTimesTheHeapOfferedToAStalledSubscriberStaysWithinTheBounds(Rig rig) throws IOException {
        AttrList settings = rig.route.settings("memory.send=" + CAP + ", memory.receive=" + CAP);
        try (var sender = new Tenant(settings, jvm -> jvm.jvmOption("-Xmx" + HEAP));
                var receiver = new Tenant(settings, jvm -> jvm.jvmOption("-Xmx" + HEAP))) {
            sender.feed(receiver, rig);
            sender.deliver(receiver, 1);
            String contact = receiver.listen(rig);
            Footprint senderBefore = Footprint.of(sender);
            Footprint receiverBefore = Footprint.of(receiver);

            for (String overflow : List.of("block", "drop-oldest")) {
                // Inline records, records too large for that, and blocks.
                for (int[] sizes : new int[][] {{2 * KIB, 0}, {MIB + 1, 0}, {0, MIB}}) {
                    String load = overflow + "-" + sizes[0] + "-" + sizes[1];
                    int events = 10 * HEAP / (sizes[0] + sizes[1]) + 1;
                    receiver.ask("stall");
                    receiver.ask("subscribe", load, "queue=" + QUEUE + ", overflow=" + overflow);
                    sender.ask("publish", load, contact);

                    long accepted = sender.count("offer", events, sizes[0], sizes[1]);

                    senderBefore.assertGrewWithinBounds(sender, load);
                    receiverBefore.assertGrewWithinBounds(receiver, load);
                    assertThat(accepted).as(load).isPositive();
                    receiver.ask("resume");
                    sender.ask("end");
                    receiver.ask("awaitEnd");
                    assertThat(receiver.count("handled") + receiver.count("missed"))
                            .as(load)
                            .isEqualTo(accepted);
                    sender.ask("unpublish");
                }
            }
        }
    }

    @Test
    default void queuesThatOutgrowDirectMemoryLoseNothing(Rig rig) {
        UnaryOperator<Child.Builder> scarce = jvm -> jvm.jvmOption("-XX:MaxDirectMemorySize=24m");
        AttrList settings = rig.route.settings("queue=64MiB, delivery=at-least-once");
        try (var sender = new Tenant(settings, scarce);
                var receiver = new Tenant(settings, scarce)) {
            sender.feed(receiver, rig);
            sender.deliver(receiver, 1);
            receiver.ask("stall");
            long accepted = 0;
            for (int round = 0; accepted < 20_000; round++) {
                assertThat(round).as("rounds of offers").isLessThan(1000);
                accepted += sender.count("offer", 100, 2 * KIB, 0);
            }
            sender.process.awaitErr("Direct memory has run out");

            receiver.ask("resume");
            sender.ask("end");
            receiver.ask("awaitEnd");
            assertThat(receiver.count("handled")).isEqualTo(1 + accepted);
            assertThat(receiver.count("missed")).isZero();
        }
    }

    @Test
    default void aStreamStartsThoughDirectMemoryIsUsedUp(Rig rig) {
        try (Child child = Child.java(Scarcity.class, rig.route.settings("").toString())
                .jvmOption("-XX:MaxDirectMemorySize=48m")
                .start()) {
            assertThat(child.awaitSuccess().out()).isEqualTo("100 cells\n");
            assertThat(child.err()).contains("Direct memory has run out");
        }
    }

    @Test
    default void tenThousandAbandonedOffersLeaveNothingBehind(Rig rig) {
        // A channel has at most 64 open at once.
        int offers = 50;
        // The JMX bean is made a second after opening, which may be after the baseline is counted.
        try (var sender = new Tenant(rig.route.settings("jmx=false, close-timeout=1ms, piggyback-limit=1KiB"));
                var receiver = new Tenant(rig.route.settings("jmx=false"))) {
            String contact = receiver.listen(rig);
            sender.ask("hold");
            long registrations = 0;
            long senderObjects = 0;
            long receiverObjects = 0;
            // The first two rounds fill the pools, and set the baseline.
            for (int round = -2; round < 10_000 / offers; round++) {
                receiver.ask("subscribe", "loads" + round, "");
                assertThat(sender.ask("publish", "loads" + round, contact)).isEqualTo(rig.route.transport);
                assertThat(sender.count("offer", offers, 0, 4 * KIB)).isEqualTo(offers);
                patiently().until(() -> receiver.count("waiting") == offers);
                if (round == 0 && rig.route.transport.startsWith("fabric")) {
                    assertThat(sender.count("instances", EXPOSURES)).isGreaterThanOrEqualTo(offers);
                }

                if (round % 2 == 0) {
                    assertThat(sender.refusal("unpublish")).contains(offers + " events");
                    patiently().until(() -> sender.count("sendMemory") == 0);
                    receiver.ask("unsubscribe");
                } else {
                    receiver.ask("unsubscribe");
                    patiently().until(() -> sender.count("sendMemory") == 0);
                    assertThat(sender.refusal("unpublish")).contains(offers + " events");
                }

                patiently().until(() -> receiver.count("waiting") == 0);
                if (round == -1) {
                    registrations = sender.count("instances", REGISTRATIONS);
                    assertThat(registrations > 0).isEqualTo(rig.route.transport.matches("fabric/(?!local).*"));
                    senderObjects = sender.count("instances", EVERYTHING);
                    receiverObjects = receiver.count("instances", EVERYTHING);
                }
            }

            assertThat(sender.count("instances", EXPOSURES)).isZero();
            assertThat(sender.count("instances", REGISTRATIONS)).isEqualTo(registrations);
            assertThat(sender.count("instances", EVERYTHING)).isLessThan(senderObjects + offers);
            assertThat(receiver.count("instances", EVERYTHING)).isLessThan(receiverObjects + offers);
            assertThat(receiver.count("receiveMemory")).isZero();
            sender.ask("release");
            sender.feed(receiver, rig);
            sender.deliver(receiver, MIB);
        }
    }

    @Test
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    default void blocksBeyondEveryIntArriveWholeOnASmallHeap(Rig rig) throws IOException {
        long free = Introspection.kernelFigure(Path.of("/proc/meminfo"), "MemAvailable");
        assumeTrue(free > 11L << 30, "blocksBeyondEveryIntArriveWholeOnASmallHeap needs 11 GiB of free memory");
        AttrList settings = rig.route.settings("memory.send=4200MiB, memory.receive=4200MiB, peer-timeout=60s");
        try (var sender = new Tenant(settings, jvm -> jvm.jvmOption("-Xmx256m"));
                var receiver = new Tenant(settings, jvm -> jvm.jvmOption("-Xmx256m"))) {
            sender.feed(receiver, rig);
            for (long bytes : new long[] {0, 1, (1L << 31) - 1, 1L << 31, (1L << 32) + 1}) {
                sender.deliver(receiver, bytes);
            }
        }
    }
}
