package io.tidegate.tests.conformance;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Shape.KIB;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.tests.support.Inbox;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Remote;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Shape;
import io.tidegate.tests.support.Trace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Events of every size arrive whole and in order, from another JVM. */
interface SizeChecks {
    @Test
    default void sizesFromNothingTo256MiBArriveWholeInOneOrderedStream(Rig rig) {
        List<Shape> shapes = new ArrayList<>();
        for (int bytes : new int[] {0, 1, 256 * MIB, 7, 8, 9, 4095, MIB - 1, 4096, 5 * MIB + 3, 4097, 64 * KIB, 0}) {
            shapes.addAll(List.of(Shape.blocks(bytes), Shape.SMALL, Shape.array(bytes)));
        }
        sendFromAnotherJvm(rig, "", limit -> shapes);
    }

    @Test
    default void bytesThatWereNeverWrittenArriveAsZerosAndNotAsAnEarlierBlocks(Rig rig) {
        Rig.Pair pair = rig.pair();
        var subscription = pair.receiver().subscribe("parcels", Parcel.class).open();
        var parcels = pair.publish("parcels", Parcel.class);
        for (int bytes : new int[] {200, MIB + 3}) {
            byte[] content = new byte[bytes];
            Arrays.fill(content, (byte) 7);
            try (Block earlier = pair.sender().allocate(bytes)) {
                earlier.put(0, content);
            }
            try (Block block = pair.sender().allocate(bytes)) {
                block.put(0, content, 0, 100);
                parcels.submit(new Parcel(0, new byte[0], List.of(block)));
            }

            subscription.next(PATIENCE).blocks().get(0).get(0, content);

            assertThat(Arrays.copyOf(content, 100)).containsOnly(7);
            assertThat(Arrays.copyOfRange(content, 100, bytes)).isEqualTo(new byte[bytes - 100]);
        }
    }

    @Test
    default void severalBlocksAndAnArrayShareOneEvent(Rig rig) {
        sendFromAnotherJvm(
                rig,
                "",
                limit -> List.of(
                        Shape.blocks(1, 0, 2),
                        Shape.blocks(MIB + 1, 0, 3, 2 * MIB, 4097),
                        Shape.blocks(limit / 2, limit / 2, limit / 2),
                        new Shape(100, List.of(MIB, MIB)),
                        new Shape(MIB + 7, List.of(5, MIB + 9)),
                        new Shape(0, Collections.nCopies(100, 20_001))));
    }

    @Test
    default void everySizeAroundThePiggybackLimitArrivesAndOnlyTheLargerOnesArePulled(Rig rig) throws IOException {
        // The limit counts the whole event, so the range reaches further down, past the parcel's other fields.
        int below = 192;
        int above = 64;
        Path file = rig.file("trace");
        List<Shape> shapes = sendFromAnotherJvm(
                rig,
                "trace=" + file,
                limit -> IntStream.rangeClosed(-below, above)
                        .mapToObj(step -> List.of(Shape.array(limit + step), Shape.blocks(limit + step)))
                        .flatMap(List::stream)
                        .toList());

        Trace trace = Trace.read(file);
        trace.assertChunksCoverPulls();
        assertThat(trace.pulls().stream().map(Trace.Span::sequence))
                .as("the events that were pulled")
                .doesNotContain(1L, 2L)
                .containsAll(LongStream.rangeClosed(shapes.size() - 2 * above + 1, shapes.size())
                        .boxed()
                        .toList());
    }

    @Test
    default void theSmallerPiggybackLimitOfTheTwoEndsHolds(Rig rig) {
        Rig.Pair pair = rig.pair("piggyback-limit=2KiB", "piggyback-limit=1KiB");
        var inbox = new Inbox();
        pair.receiver().subscribe("parcels", Parcel.class).onEvent(inbox);
        var parcels = pair.publish("parcels", Parcel.class);
        List<Shape> shapes = List.of(Shape.array(900), Shape.array(1500), Shape.blocks(1500), Shape.array(20 * KIB));

        parcels.awaitHandled(pair.submit(parcels, shapes), PATIENCE);

        inbox.assertHolds(shapes);
        assertThat(rig.onlyConnection(pair.sender()).piggybackLimit()).isEqualTo(KIB);
        assertThat(rig.onlyConnection(pair.receiver()).piggybackLimit()).isEqualTo(KIB);
    }

    @Test
    default void farMoreThanBothMemoryCapsFlowsThroughThem(Rig rig) {
        Rig.Pair pair = rig.pair("memory.send=8MiB", "memory.receive=8MiB");
        var inbox = new Inbox();
        pair.receiver().subscribe("parcels", Parcel.class).onEvent(inbox);
        var parcels = pair.publish("parcels", Parcel.class);
        List<Shape> shapes = Collections.nCopies(16, Shape.LARGE);

        parcels.awaitHandled(pair.submit(parcels, shapes), PATIENCE);

        inbox.assertHolds(shapes);
    }

    /** Sends the shapes chosen for the connection's piggyback limit, checks them, and closes the receiver. */
    private static List<Shape> sendFromAnotherJvm(Rig rig, String receiverSettings, IntFunction<List<Shape>> plan) {
        Remote sender = rig.remote("");
        ConnectionManager receiver = rig.manager(receiverSettings);
        var inbox = new Inbox();
        var subscription = receiver.subscribe("parcels", Parcel.class).onEvent(inbox);
        sender.publish("parcels").connect(rig.listen(receiver), rig.route);
        List<Shape> shapes = plan.apply(rig.onlyConnection(receiver).piggybackLimit());

        sender.submit(shapes).end().awaitHandled().finish();
        subscription.awaitEnd(PATIENCE);

        inbox.assertHolds(shapes);
        receiver.close();
        return shapes;
    }
}
