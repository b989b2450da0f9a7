package io.tidegate.tests.pinned;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.spi.Frames;
import io.tidegate.tests.pinned.Piece.End;
import io.tidegate.tests.pinned.Piece.Kind;
import io.tidegate.tests.pinned.Story.Place;
import io.tidegate.tests.pinned.Story.Reading;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** If one of these fails, mend the product; or else raise the protocol's version, and record it again. */
class WireVersionTest {
    private static final Path FOLDER =
            Path.of(System.getProperty("tidegate.root"), "tests/src/test/resources/pinned/wire-2");
    private static final Path KEY = FOLDER.resolveSibling("1/key");

    /** GOODBYE, REQUEST, EVENTS, FORMAT, END and DATA. */
    private static final List<Integer> PUBLISHERS_FRAMES = List.of(2, 4, 16, 18, 24, 129);
    /** RESPONSE, ACCEPT, RECEIVED and GRANT. */
    private static final List<Integer> SUBSCRIBERS_FRAMES = List.of(5, 50, 53, 128);

    @Test
    void theRecordedKeyAndNoncesGiveTheRecordedProofsAndMacs() throws Exception {
        List<Piece> handshake = conversation().stream()
                .filter(piece -> piece.kind() != Kind.FRAME)
                .toList();
        var seals = new Seals(Files.readString(KEY));
        for (Piece piece : handshake) {
            seals.verify(piece);
        }

        assertThat(handshake).filteredOn(piece -> piece.kind() == Kind.PROOF).hasSize(2);
        assertThat(handshake)
                .filteredOn(piece -> piece.kind() == Kind.MESSAGE)
                .map(piece -> AttrList.readFrom(Piece.buffer(piece.body())).get(Key.text("type")))
                .containsExactly("hello", "hello", "propose", "answer", "confirm");
    }

    @Test
    void aSubscriberGetsTheEventsOfTheRecordedPublisher() throws Exception {
        try (var manager = ConnectionManager.open(Story.settings(KEY));
                Socket socket = Loopback.call(manager.listen(Loopback.ANY_PORT))) {
            Subscription<Reading> readings =
                    manager.subscribe(Story.STREAM, Reading.class).open();
            var subscriber = Loopback.start(() -> assertStory(readings));

            List<Piece> heard;
            try {
                heard = Replay.play(conversation(), End.DIALLER, Files.readString(KEY), socket);
            } catch (IOException e) {
                subscriber.getNow(null); // A wrong event stalls the conversation, and is the better report.
                throw e;
            }

            subscriber.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
            assertAsRecorded(heard, End.LISTENER, SUBSCRIBERS_FRAMES);
            assertHasRecordedFields(heard, End.LISTENER, FrameType.SUBSCRIBE, FrameType.CLOSE);
        }
    }

    @Test
    void aPublisherSendsTheRecordedBytesToTheRecordedSubscriber() throws Exception {
        try (ServerSocket server = Loopback.server()) {
            var publisher = Loopback.start(() -> Story.publish(Story.settings(KEY), Loopback.contactOf(server)));
            try (Socket socket = Loopback.accept(server)) {
                List<Piece> heard = Replay.play(conversation(), End.LISTENER, Files.readString(KEY), socket);

                assertAsRecorded(heard, End.DIALLER, PUBLISHERS_FRAMES);
                assertHasRecordedFields(heard, End.DIALLER, FrameType.ADVERTISE, FrameType.OPEN, FrameType.SUBSCRIBED);
            }
            publisher.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        }
    }

    @Test
    void aPeerOfVersion1IsRefusedWithBothVersionsNamed() throws Exception {
        byte[] greeting = conversation().get(0).bytes();
        Piece.buffer(greeting).putShort(8, (short) 1).putShort(10, (short) 1).put(12, (byte) 0);
        try (ServerSocket server = Loopback.server();
                var manager = ConnectionManager.open(Story.settings(KEY))) {
            var dial = Loopback.start(() -> manager.connect(Loopback.contactOf(server)));
            try (Socket socket = Loopback.accept(server)) {
                socket.getOutputStream().write(greeting);

                assertThatThrownBy(() -> dial.get(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                        .hasMessageContainingAll("protocol version 2", "listener speaks version 1");
            }
        }
    }

    @Test
    void everyKindOfFrameKeepsItsNumber() throws Exception {
        assertThat(Files.readAllLines(FOLDER.resolve("frame-types.txt")))
                .isNotEmpty()
                .allSatisfy(line -> {
                    String name = line.substring(0, line.indexOf(' '));
                    assertThat(name + " " + FrameType.class.getField(name).get(null))
                            .isEqualTo(line);
                });
    }

    private static void assertStory(Subscription<Reading> readings) {
        var place = new Place((short) -2, true);
        assertThat(readings.next(PATIENCE))
                .isEqualTo(new Reading("Zürich", Story.AT, 21.5, place, Map.of("ticks", 1L << 40), List.of()));
        assertThat(readings.info().sequence()).isEqualTo(1);
        assertThat(readings.info().publisher().name()).matches("\\d+@node7");
        AttrList attributes = readings.info().attributes();
        assertThat(attributes.get(Key.text("unit"))).isEqualTo("celsius");
        assertThat(attributes.get(Key.nested("origin")).get(Key.text("rack"))).isEqualTo("r4");
        assertThat(attributes.get(Key.text("tags").list())).containsExactly("a", "b");

        assertThat(readings.next(PATIENCE)).isEqualTo(new Reading(null, null, -0.25, null, Map.of(), List.of()));
        assertThat(readings.info().attributes()).isEqualTo(AttrList.empty());

        Reading pulled = readings.next(PATIENCE);
        assertThat(pulled).isEqualTo(new Reading("probe", Story.AT, 3, place, Map.of(), pulled.samples()));
        assertThat(readings.info().sequence()).isEqualTo(3);
        assertThat(readings.info().attributes()).isEqualTo(AttrList.parse("unit=raw"));
        assertThat(pulled.samples()).hasSize(1);
        var samples = new byte[(int) pulled.samples().get(0).length()];
        pulled.samples().get(0).get(0, samples);
        assertThat(samples).isEqualTo(Story.samples());

        assertThat(readings.next(PATIENCE)).as("the end").isNull();
    }

    private static void assertAsRecorded(List<Piece> heard, End end, List<Integer> types) throws IOException {
        for (int type : types) {
            assertThat(Replay.frames(heard, end, type))
                    .as("frames of type %d", type)
                    .isNotEmpty()
                    .isEqualTo(Replay.frames(conversation(), end, type));
        }
    }

    /** These frames are attribute lists, which hold random identities and may gain fields. */
    private static void assertHasRecordedFields(List<Piece> heard, End end, int... types) throws IOException {
        for (int type : types) {
            assertThat(fieldsOfFirst(heard, end, type))
                    .as("frames of type %d", type)
                    .containsAll(fieldsOfFirst(conversation(), end, type));
        }
    }

    private static List<String> fieldsOfFirst(List<Piece> pieces, End end, int type) {
        byte[] frame = HexFormat.of().parseHex(Replay.frames(pieces, end, type).get(0));
        return List.copyOf(
                AttrList.readFrom(Piece.buffer(frame).position(Frames.HEADER)).names());
    }

    private static List<Piece> conversation() throws IOException {
        return Files.readAllLines(FOLDER.resolve("conversation.txt")).stream()
                .map(Piece::parse)
                .toList();
    }
}
