package io.tidegate.tests.conformance;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Connection;
import io.tidegate.PullHold;
import io.tidegate.Task;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Inbox;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Shape;
import io.tidegate.tests.support.Trace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Holds, rates and a program's own policy steer the pulls of every transport. */
public interface PolicyChecks {
    @Test
    default void nothingIsReadWhileThePublisherHoldsPullsAndTheRateIsKept(Rig rig) throws IOException {
        Path file = rig.file("trace");
        Rig.Pair pair = rig.pair("", "pull.rate=20MB, pull.concurrency=1, trace=" + file);
        var inbox = new Inbox();
        pair.receiver().subscribe("parcels", Parcel.class).onEvent(inbox);
        var parcels = pair.publish("parcels", Parcel.class);
        pair.submit(parcels, List.of(Shape.LARGE));
        patiently().until(() -> Files.readString(file).contains("\"chunk\""));

        PullHold hold = pair.sender().holdPulls();
        long from = Trace.nanos(Instant.now());
        long last = pair.submit(parcels, List.of(Shape.LARGE));
        pair.sender().holdPulls().close();
        patiently().during(MOMENT).until(() -> inbox.arrivals().size() < 2);
        long until = Trace.nanos(Instant.now());
        hold.close();

        parcels.awaitHandled(last, PATIENCE);
        inbox.assertHolds(List.of(Shape.LARGE, Shape.LARGE));
        pair.receiver().close();
        List<Trace.Span> chunks = Trace.read(file).chunks();
        assertThat(chunks).noneMatch(chunk -> chunk.end() > from && chunk.start() < until);
        long bytes = chunks.get(0).bytes();
        for (int i = 1; i < chunks.size(); i++) {
            assertThat(chunks.get(i).start())
                    .isGreaterThanOrEqualTo(chunks.get(i - 1).end());
            double seconds = (chunks.get(i).start() - chunks.get(0).start()) / 1e9;
            assertThat((double) bytes).isLessThanOrEqualTo(20e6 * (seconds + 0.01));
            bytes += chunks.get(i).bytes();
        }
    }

    /** Whether a hold is foreseen depends on the machine. Either way it must hold. */
    @Test
    default void rhythmicHoldsHoldBesideYielding(Rig rig) throws IOException {
        Path file = rig.file("trace");
        Rig.Pair pair = rig.pair("", "pull.yield=true, pull.rate=4MB, trace=" + file);
        var inbox = new Inbox();
        pair.receiver().subscribe("parcels", Parcel.class).onEvent(inbox);
        var parcels = pair.publish("parcels", Parcel.class);
        long last = pair.submit(parcels, List.of(Shape.LARGE));
        Map<Long, Long> holds = new TreeMap<>();

        for (int i = 0; i < 10; i++) {
            LockSupport.parkNanos(50_000_000);
            PullHold hold = pair.sender().holdPulls();
            long from = Trace.nanos(Instant.now());
            LockSupport.parkNanos(15_000_000);
            holds.put(from, Trace.nanos(Instant.now()));
            hold.close();
        }
        parcels.awaitHandled(last, PATIENCE);

        inbox.assertHolds(List.of(Shape.LARGE));
        pair.receiver().close();
        List<Trace.Span> chunks = Trace.read(file).chunks();
        holds.forEach(
                (from, until) -> assertThat(chunks).noneMatch(chunk -> chunk.end() > from && chunk.start() < until));
        assertThat(Files.readString(file)).contains("\"yield\"");
    }

    @Test
    default void aProgramsPolicyKeepsOneStreamWaitingUntilItIsRemoved(Rig rig) {
        // There is room for one body, which the event that must wait may not take.
        Rig.Pair pair = rig.pair("", "memory.receive=4MiB");
        Task policy = pair.receiver()
                .addPullPolicy((peer, stream, bytes) -> stream.equals("later") ? Duration.ofHours(1) : Duration.ZERO);
        var waiting = new Inbox();
        pair.receiver().subscribe("later", Parcel.class).onEvent(waiting);
        pair.receiver().subscribe("now", Parcel.class).onEvent(new Inbox());
        var later = pair.publish("later", Parcel.class);
        var now = pair.publish("now", Parcel.class);

        long small = pair.submit(later, List.of(Shape.LARGE, Shape.blocks(10)));
        now.awaitHandled(pair.submit(now, List.of(Shape.LARGE)), PATIENCE);
        assertThat(waiting.arrivals()).isEmpty();

        policy.close();
        later.awaitHandled(small, PATIENCE);
        waiting.assertHolds(List.of(Shape.LARGE, Shape.blocks(10)));
    }

    @Test
    default void thePublisherIsToldWhenTheWindowOpens(Rig rig) {
        Rig.Pair pair = rig.pair("", WindowChecks.Windows.shut().toString());
        pair.receiver().subscribe("parcels", Parcel.class).onEvent(new Inbox());
        var parcels = pair.publish("parcels", Parcel.class);
        Connection connection = rig.onlyConnection(pair.sender());
        assertThat(connection.nextWindow()).isEmpty();

        long last = pair.submit(parcels, List.of(Shape.LARGE));
        patiently().until(() -> connection.nextWindow().isPresent());
        assertThat(connection.nextWindow().get()).isBetween(Duration.ofMinutes(28), Duration.ofMinutes(31));

        pair.receiver().reschedule(AttrList.empty());
        parcels.awaitHandled(last, PATIENCE);
        assertThat(connection.nextWindow()).isEmpty();
    }
}
