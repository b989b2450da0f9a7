package io.tidegate.tests.failures;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.tests.support.Child;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A lossy subscriber keeps its newest event though the publisher has no direct memory for it, so no gap comes last. */
@Tag("long")
@Timeout(value = 2, unit = TimeUnit.MINUTES)
class ClosingGapTest {
    private static final int DIRECT_MEMORY = 64 * MIB;

    @RegisterExtension
    final Rig rig = new Rig(Route.FABRIC_LOCAL);

    @Test
    void theLastEventArrivesAndTellsOfEveryGap() {
        ConnectionManager quick = rig.manager("");
        quick.subscribe("halves", Victim.Halves.class).onEvent(event -> {});
        ConnectionManager slow = rig.manager("queue=512KiB, overflow=drop-oldest");
        var stalled = slow.subscribe("halves", Victim.Halves.class).open();
        try (Child publisher = Child.java(
                        ClosingGapTest.class,
                        rig.listen(quick).toString(),
                        rig.listen(slow).toString())
                .jvmOption("-XX:MaxDirectMemorySize=" + DIRECT_MEMORY)
                .start()) {
            long submitted = Long.parseLong(publisher.awaitOut("ended after ").replace("ended after ", ""));
            long accounted = 0;
            long missed = 0;
            while (stalled.next(PATIENCE) != null) {
                missed += stalled.info().missed();
                accounted += 1 + stalled.info().missed();
                assertThat(stalled.info().sequence()).isEqualTo(accounted);
            }

            assertThat(accounted).isEqualTo(submitted);
            assertThat(missed).isPositive();
            assertThat(publisher.err()).contains("Direct memory has run out");
        }
    }

    /** Publishes, with no direct memory left, until the stalled subscriber's queue overflows. */
    public static void main(String[] contacts) throws IOException {
        var halves = ConnectionManager.open(Route.FABRIC_LOCAL.settings("")).publish("halves", Victim.Halves.class);
        Stream.of(contacts).map(Contact::parse).forEach(halves::connect);
        var event = Victim.Halves.of(1);
        List<ByteBuffer> hoard = new ArrayList<>();
        long last = 0;
        while (last < 1000 && halves.statistics().get(1).dropped() == 0) {
            last = halves.submit(event);
            halves.awaitHandled(last, PATIENCE);
            if (hoard.isEmpty() && halves.statistics().get(1).queued() > 270) {
                hoard.add(ByteBuffer.allocateDirect(DIRECT_MEMORY - directMemoryUsed()));
            }
        }
        hoard.clear();
        halves.end();
        System.out.println("ended after " + last);
        System.in.read();
    }

    private static int directMemoryUsed() {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals("direct"))
                .mapToInt(pool -> (int) pool.getTotalCapacity())
                .sum();
    }
}
