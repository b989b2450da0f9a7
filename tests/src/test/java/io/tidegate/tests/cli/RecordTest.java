package io.tidegate.tests.cli;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DynamicEvent;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code record} and {@code replay}. */
class RecordTest extends CommandFixture {
    private static final double ODD_NAN = Double.longBitsToDouble(0x7ff8_0000_dead_beefL);

    private final ConnectionManager manager =
            ConnectionManager.open(AttrList.parse("memory.send=3GiB, memory.receive=3GiB"));

    enum Colour {
        RED
    }

    sealed interface Shape {}

    record Circle(float radius) implements Shape {}

    record Tree(String name, List<Tree> branches) implements Shape {}

    record Everything(
            boolean flag,
            byte tiny,
            short small,
            char letter,
            int number,
            long large,
            float single,
            double real,
            String text,
            Instant at,
            Duration span,
            UUID id,
            BigDecimal price,
            BigInteger huge,
            LocalDate day,
            Colour colour,
            Optional<Integer> maybe,
            Set<String> set,
            Map<Long, List<Double>> map,
            Shape shape,
            Integer absent) {}

    record Bulk(double[] array, Block block) {}

    @AfterEach
    void closeManager() {
        manager.close();
    }

    /** Records what the program submits, and returns a subscription to its replay. */
    private <T> Subscription<T> throughALog(Class<T> type, String options, Consumer<Publication<T>> program) {
        Child record = tidegate("record s log --contact-file recorder " + options);
        try (Publication<T> events = manager.publish("s", type)) {
            events.connect(Contact.of(folder.resolve("recorder")));
            program.accept(events);
            events.end();
        }
        record.awaitExit(PATIENCE.multipliedBy(4));
        tidegate("replay log --contact-file replayer");
        return manager.subscribe("s", type)
                .from(Contact.of(folder.resolve("replayer")))
                .open();
    }

    @Test
    void everyTypeComesBackExactlyWithItsAttributesAndGaps() {
        var event = new Everything(
                true,
                (byte) -1,
                (short) -2,
                '\ud800',
                -3,
                Long.MIN_VALUE,
                -0f,
                ODD_NAN,
                "Zürich \ud800",
                Instant.MAX,
                Duration.ofNanos(-1),
                new UUID(1, 2),
                new BigDecimal("1.500"),
                BigInteger.TEN.pow(40),
                LocalDate.of(2026, 2, 28),
                Colour.RED,
                Optional.empty(),
                Set.of("a"),
                Map.of(1L, List.of(Double.NEGATIVE_INFINITY)),
                new Tree("t", List.of(new Tree(null, List.of()))),
                null);
        AttrList attributes = AttrList.parse("unit=kelvin").with("gain", 0.1);
        Subscription<Everything> replay = throughALog(Everything.class, "", events -> {
            events.reportGap(4, true);
            events.reportRepeat();
            events.submit(event, attributes);
        });

        Everything back = replay.next(PATIENCE);
        assertThat(back).isEqualTo(event);
        assertThat(Double.doubleToRawLongBits(back.real)).isEqualTo(Double.doubleToRawLongBits(ODD_NAN));
        assertThat(replay.info())
                .matches(info -> info.attributes().equals(attributes)
                        && info.missed() == 4
                        && info.restarted()
                        && info.redelivered());
        assertThat(replay.next(PATIENCE)).isNull();
        Child printed = tidegate("replay log");
        assertThat(printed.awaitExit()).isOne();
        assertThat(printed.err()).contains("lacks 4 events before event 1");
    }

    @Test
    void aSealedStreamComesBack() {
        List<Shape> shapes = List.of(new Circle(Float.NaN), new Tree("t", List.of()));
        Subscription<Shape> replay = throughALog(Shape.class, "--at-least-once", events -> events.submitAll(shapes));

        assertThat(List.of(replay.next(PATIENCE), replay.next(PATIENCE))).isEqualTo(shapes);
    }

    @Test
    void blocksAndArraysComeBack() {
        assertBulkComesBack(0, 1, 70_001, 5 << 20);
    }

    @Tag("long")
    @Test
    void soDoesABlockThatIsLargerThanTheReplayersMemory() {
        assertBulkComesBack((1L << 31) + 9);
    }

    private void assertBulkComesBack(long... lengths) {
        double[] array = new double[20_000];
        Arrays.fill(array, ODD_NAN);
        Subscription<Bulk> replay = throughALog(Bulk.class, "--attrs memory.receive=3GiB", events -> {
            for (long length : lengths) {
                try (Block block = manager.allocate(length)) {
                    LongStream.iterate(length - 1, at -> at >= 0, at -> at - 65_537)
                            .forEach(at -> block.putByte(at, (byte) (at | 1)));
                    events.submit(new Bulk(array, block));
                }
            }
        });
        for (long length : lengths) {
            Bulk back = replay.next(PATIENCE.multipliedBy(4));
            assertThat(DoubleStream.of(back.array)
                            .mapToLong(Double::doubleToRawLongBits)
                            .distinct())
                    .containsExactly(Double.doubleToRawLongBits(ODD_NAN));
            assertThat(back.block.length()).isEqualTo(length);
            assertThat(LongStream.iterate(length - 1, at -> at >= 0, at -> at - 65_537)
                            .allMatch(at -> back.block.getByte(at) == (byte) (at | 1)))
                    .isTrue();
        }
    }

    @Test
    void aPatternIsRecordedInsideItsFolderAndReplayedByTimeNoSoonerThanAsked() throws InterruptedException {
        Child record = tidegate("record '*' log --contact-file recorder --publishers 2");
        Map<String, Publication<String>> streams =
                Map.of("..", manager.publish("..", String.class), "a/b", manager.publish("a/b", String.class));
        streams.values().forEach(stream -> stream.connect(Contact.of(folder.resolve("recorder"))));
        for (String name : List.of("a/b", "..", "a/b")) {
            streams.get(name).awaitHandled(streams.get(name).submit(name), PATIENCE);
            Thread.sleep(20);
        }
        streams.values().forEach(Publication::end);
        record.awaitSuccess();
        long start = System.nanoTime();
        String out =
                tidegate("replay log --speed 0.02 --envelope").awaitSuccess().out();

        assertThat(System.nanoTime() - start).isGreaterThan(2_000_000_000L);
        assertThat(out.lines().map(DynamicEvent::fromJson).map(line -> line.get("stream") + " " + line.get("sequence")))
                .containsExactly("a/b 1", ".. 1", "a/b 2");
        assertThat(folder.resolve("log").toFile().list()).containsExactlyInAnyOrder("%2E.", "a%2Fb");
    }

    @Test
    void aRecorderThatCannotWriteFailsItsPublisherAndOneWithABadFolderTakesNothing() throws IOException {
        write("in", events(5));
        Files.createDirectories(folder.resolve("log"));
        write("log/s", "a file where the stream's folder would be");
        Child pub = tidegate("pub s in --contact-file c");

        assertFails(tidegate("record s in --from c"), 2, "is a file");
        assertThat(tidegate("record '*' log --from c").awaitExit()).isOne();
        assertThat(pub.awaitExit()).as("%s", pub).isOne();
    }

    @ParameterizedTest
    @CsvSource({"'', 1", "--name archive, 0"})
    void aRecordingThatIsContinuedWithNoPlaceHasAGapThere(String options, int status) throws IOException {
        write("in", events(2));
        for (int run = 0; run < 2; run++) {
            Child pub = tidegate("pub s in --contact-file c");
            tidegate("record s log --from c " + options).awaitSuccess();
            pub.awaitSuccess();
        }
        Child replay = tidegate("replay log");

        assertThat(replay.awaitExit()).isEqualTo(status);
        assertThat(replay.out()).isEqualTo(events(2) + events(2));
    }

    @Test
    void aLogThatPubKeptIsPrintedFromAnyEvent() throws IOException {
        write("in", events(5));
        tidegate("pub s in --contact-file c --wait-for 0 --attrs log=log").awaitSuccess();

        assertThat(events(3) + tidegate("replay log --start 4").awaitSuccess().out())
                .isEqualTo(events(5));
        assertFails(tidegate("replay log --start 7"), 2, "ends with event 5");
        assertFails(tidegate("replay in"), 2, "is a file");
        assertFails(tidegate("replay nowhere"), 2, "nowhere");
        assertFails(tidegate("replay log --speed 0"), 2, "--speed");
    }
}
