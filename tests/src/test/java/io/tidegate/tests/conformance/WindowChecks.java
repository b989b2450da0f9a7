package io.tidegate.tests.conformance;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static io.tidegate.tests.support.Shape.KIB;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Inbox;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Remote;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Shape;
import io.tidegate.tests.support.Trace;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * The receiver's schedule holds. The windows are worked out here from the settings, and compared with the receiver's
 * trace and with the times at which events arrive.
 */
public interface WindowChecks {
    /** Windows from {@code base} for {@code open}, once in every {@code period}. */
    record Windows(Instant base, Duration open, Duration period) {
        /** A window that stays open, for as long as any test runs, from a time on. */
        static Windows openingAt(Instant time) {
            return new Windows(time, Duration.ofMinutes(10), Duration.ofHours(1));
        }

        static Windows shut() {
            return openingAt(Instant.now().plus(Duration.ofMinutes(30)));
        }

        /** Asserts that a chunk started in a window, and returns that window's number. */
        public long numberOf(Trace.Span chunk) {
            long sinceBase = chunk.start() - Trace.nanos(base);
            assertThat(Math.floorMod(sinceBase, period.toNanos()))
                    .as("nanoseconds from the opening of a window to the start of %s", chunk)
                    .isLessThan(open.toNanos());
            return Math.floorDiv(sinceBase, period.toNanos());
        }

        @Override
        public String toString() {
            return "pull.period=%dms, pull.windows=0ms..%dms, pull.base=%s"
                    .formatted(period.toMillis(), open.toMillis(), base);
        }
    }

    @Test
    default void noChunkStartsOutsideAWindowAndALongTransferResumesInTheNext(Rig rig) throws IOException {
        // How much outlasts a window depends on the machine, so the body grows until it does.
        int used = 0;
        for (int bytes = 16 * MIB; used < 3 && bytes <= 256 * MIB; bytes *= 4) {
            used = windowsUsedToPull(rig, bytes);
        }
        assertThat(used).as("windows that one transfer used").isGreaterThanOrEqualTo(3);
    }

    private static int windowsUsedToPull(Rig rig, int bytes) throws IOException {
        var windows = new Windows(Instant.now(), Duration.ofMillis(10), Duration.ofMillis(30));
        Path file = rig.file(bytes + ".trace");
        ConnectionManager receiver = rig.manager(windows + ", pull.chunk=64KiB, trace=" + file);
        var inbox = new Inbox();
        var subscription = receiver.subscribe("parcels", Parcel.class).onEvent(inbox);
        Remote sender = rig.remote("").publish("parcels").connect(rig.listen(receiver), rig.route);
        List<Shape> shapes = List.of(Shape.blocks(bytes), Shape.SMALL, Shape.array(MIB), Shape.blocks(MIB, 10));

        // The sender makes no further call until everything has been pulled.
        sender.submit(shapes).end();
        subscription.awaitEnd(PATIENCE);
        sender.close().finish();
        receiver.close();

        inbox.assertHolds(shapes);
        Trace trace = Trace.read(file);
        trace.assertChunksCoverPulls();
        assertThat(trace.pulls()).extracting(Trace.Span::sequence).containsExactlyInAnyOrder(1L, 3L, 4L);
        Set<Long> used = new HashSet<>();
        for (Trace.Span chunk : trace.chunks()) {
            long window = windows.numberOf(chunk);
            Instant arrival = inbox.arrivals().get((int) chunk.sequence() - 1).at();
            assertThat(chunk.bytes()).isLessThanOrEqualTo(64 * KIB);
            assertThat(chunk.end()).isBetween(chunk.start(), Trace.nanos(arrival));
            if (chunk.sequence() == 1) {
                used.add(window);
            }
        }
        return used.size();
    }

    @Test
    default void aShutWindowHoldsItsStreamButNoOtherUntilARescheduleOpensIt(Rig rig) throws IOException {
        Path file = rig.file("trace");
        ConnectionManager receiver = rig.manager(Windows.shut() + ", trace=" + file);
        Contact contact = rig.listen(receiver);
        var held = new Inbox();
        var flowing = new Inbox();
        var bulk = receiver.subscribe("bulk", Parcel.class).onEvent(held);
        var small = receiver.subscribe("small", Parcel.class).onEvent(flowing);
        List<Shape> shapes = List.of(Shape.SMALL, Shape.LARGE, Shape.SMALL, Shape.array(2 * MIB), Shape.SMALL);
        List<Shape> chatter = Collections.nCopies(200, Shape.SMALL);

        Remote sender = rig.remote("");
        sender.publish("bulk").connect(contact, rig.route).submit(shapes).end();
        sender.publish("small").connect(contact, rig.route).submit(chatter).end();

        small.awaitEnd(PATIENCE);
        flowing.assertHolds(chatter);
        rig.onlyConnection(receiver);
        held.awaitArrivals(1);
        patiently().during(MOMENT).until(() -> held.arrivals().size() == 1);

        var windows = Windows.openingAt(Instant.now().plus(MOMENT));
        receiver.reschedule(AttrList.parse(windows.toString()));
        bulk.awaitEnd(PATIENCE);
        receiver.close();

        held.assertHolds(shapes);
        assertThat(held.arrivals().get(1).at()).isAfterOrEqualTo(windows.base());
        Trace trace = Trace.read(file);
        trace.assertChunksCoverPulls();
        assertThat(trace.chunks())
                .allSatisfy(chunk -> assertThat(windows.numberOf(chunk)).isZero());
    }

    @Test
    default void evenASmallBlockWaitsForTheWindow(Rig rig) {
        ConnectionManager receiver = rig.manager(Windows.shut().toString());
        var inbox = new Inbox();
        var subscription = receiver.subscribe("parcels", Parcel.class).onEvent(inbox);
        Remote sender = rig.remote("").publish("parcels").connect(rig.listen(receiver), rig.route);
        List<Shape> shapes = List.of(Shape.SMALL, Shape.blocks(16));

        sender.submit(shapes).end().finish();
        inbox.awaitArrivals(1);
        patiently().during(MOMENT).until(() -> inbox.arrivals().size() == 1);
        receiver.reschedule(AttrList.empty());

        subscription.awaitEnd(PATIENCE);
        inbox.assertHolds(shapes);
    }

    @Test
    default void aScheduleSetWhileConnectedHoldsLaterEvents(Rig rig) {
        Rig.Pair pair = rig.pair();
        var inbox = new Inbox();
        pair.receiver().subscribe("parcels", Parcel.class).onEvent(inbox);
        var parcels = pair.publish("parcels", Parcel.class);
        parcels.awaitHandled(pair.submit(parcels, List.of(Shape.LARGE)), PATIENCE);

        var windows = Windows.openingAt(Instant.now().plus(MOMENT));
        pair.receiver().reschedule(AttrList.parse(windows.toString()));
        parcels.awaitHandled(pair.submit(parcels, List.of(Shape.LARGE)), PATIENCE);

        inbox.assertHolds(List.of(Shape.LARGE, Shape.LARGE));
        assertThat(inbox.arrivals().get(1).at()).isAfterOrEqualTo(windows.base());
    }
}
