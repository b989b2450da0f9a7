package io.tidegate.tests.evpath;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.HandlerException;
import io.tidegate.PeerLostException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.evpath.EvpathContacts;
import io.tidegate.evpath.EvpathListener;
import io.tidegate.evpath.layout.JsonLayouts;
import io.tidegate.evpath.layout.Layout;
import io.tidegate.evpath.record.RecordWriter;
import io.tidegate.evpath.wire.Atoms;
import io.tidegate.evpath.wire.Contacts;
import io.tidegate.evpath.wire.Frames;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A listener, fed recorded and damaged bytes through a socket. */
class ReceivingTest {
    private final List<String> events = new CopyOnWriteArrayList<>();
    private final List<AttrList> attributes = new CopyOnWriteArrayList<>();
    private EvpathListener listener;

    record Owner(long rank, String host) {}

    record Survey(
            long hash,
            char grade,
            boolean ready,
            String unit,
            byte[] pixels,
            List<Owner> crew,
            Integer limit,
            String added) {}

    @AfterEach
    void close() {
        listener.close();
    }

    private void listen(String settings) {
        listener = EvpathListener.builder()
                .on(DynamicEvent.class, (event, given) -> {
                    events.add(event.toJson());
                    attributes.add(given);
                })
                .listen(AttrList.parse(settings));
    }

    private Socket call() throws IOException {
        var socket = new Socket(
                InetAddress.getLoopbackAddress(),
                EvpathContacts.parse(listener.contact()).get(Contacts.PORT).intValue());
        socket.setSoTimeout((int) PATIENCE.toMillis());
        socket.setTcpNoDelay(true);
        return socket;
    }

    private Socket greet() throws IOException {
        Socket socket = call();
        socket.getOutputStream().write(Frames.handshake(5, false).array());
        assertThat(socket.getInputStream().readNBytes(20)).hasSize(20);
        return socket;
    }

    private void send(byte[]... parts) throws IOException {
        try (Socket socket = greet()) {
            for (byte[] part : parts) {
                socket.getOutputStream().write(part);
            }
        }
    }

    private static byte[] bytes(ByteBuffer frame) {
        return Arrays.copyOf(frame.array(), frame.limit());
    }

    private static byte[] hex(String text) {
        return HexFormat.of().parseHex(text.replaceAll("\\s", ""));
    }

    private static RecordWriter<DynamicEvent> writer(String layout) {
        return new RecordWriter<>(JsonLayouts.read(layout, Layout.Machine.USUAL), DynamicEvent.class);
    }

    private void assertFails(int senders, Class<?> kind, String words) {
        assertThatThrownBy(() -> listener.awaitEnd(senders, PATIENCE))
                .isInstanceOf(kind)
                .hasMessageContaining(words);
    }

    @Test
    void theRecordingDecodesThoughItComesByteByByte() throws IOException {
        listen("evpath.attributes=rank|bytes|dt");
        try (Socket socket = greet()) {
            for (byte each : Recorded.frames()) {
                socket.getOutputStream().write(each);
            }
        }

        listener.awaitEnd(1, PATIENCE);

        assertThat(events).isEqualTo(Recorded.ALL);
        AttrList named =
                Recorded.ATTRIBUTES.without("site").with("0x" + HexFormat.of().toHexDigits(Atoms.of("site")), "pier");
        assertThat(attributes)
                .containsExactly(
                        named.merge(AttrList.parse("evpath.struct=survey, evpath.stone=3")),
                        AttrList.parse("evpath.struct=chain, evpath.stone=3"),
                        AttrList.parse("evpath.struct=Spot"),
                        named.with("evpath.struct", "Spot"));
    }

    @Test
    void whatIsWrittenIsByteForByteWhatCWrites() throws IOException {
        listen("");
        var survey = writer(Recorded.surveyLayout());
        var chain = writer(Recorded.CHAIN_LAYOUT);
        var written = new ByteArrayOutputStream();
        Stream.of(
                        survey.announcement(),
                        survey.event(3, DynamicEvent.fromJson(Recorded.SURVEY), Recorded.ATTRIBUTES),
                        chain.announcement(),
                        chain.event(3, DynamicEvent.fromJson(Recorded.CHAIN), AttrList.empty()))
                .forEach(frame -> written.writeBytes(bytes(frame)));

        assertThat(HexFormat.of().formatHex(written.toByteArray()))
                .isEqualTo(HexFormat.of().formatHex(Recorded.frames(), 0, written.size()));
    }

    @Test
    void patternsChooseAHandlerAndARecordSettlesWhatCLeavesOpen() throws IOException {
        List<Survey> surveys = new CopyOnWriteArrayList<>();
        listener = EvpathListener.builder()
                .on(
                        AttrList.parse("evpath.stone=3, evpath.struct=survey"),
                        Survey.class,
                        (survey, given) -> surveys.add(survey))
                .on(AttrList.parse("evpath.struct=Spot"), DynamicEvent.class, (spot, given) -> {
                    throw new IOException("disk full");
                })
                .listen(AttrList.empty());

        send(Recorded.frames());

        assertFails(1, TidegateException.class, "no handler's pattern matches evpath.struct=chain, evpath.stone=3");
        assertFails(1, HandlerException.class, "event 3 from EVPath sender 127.0.0.1:");
        assertFails(1, HandlerException.class, "disk full");
        listener.awaitEnd(1, PATIENCE);
        assertThat(listener.contact()).startsWith("3:");
        assertThat(surveys)
                .singleElement()
                .usingRecursiveComparison()
                .isEqualTo(new Survey(
                        -1,
                        'A',
                        true,
                        "kPa",
                        new byte[] {0, 127, -128, -1},
                        List.of(new Owner(1, "n1"), new Owner(2, "node2")),
                        9,
                        null));
    }

    @ParameterizedTest
    @CsvSource({"false, false, 8, false", "false, false, 4, false", "true, true, 4, false", "true, false, 8, true"})
    void everyKindOfMachineIsRead(boolean little, boolean littleFloats, int pointerSize, boolean old)
            throws IOException {
        listen("");
        var machine = new Layout.Machine(
                little ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN,
                littleFloats ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN,
                pointerSize,
                old);
        var writer = new RecordWriter<>(JsonLayouts.read(Recorded.surveyLayout(), machine), DynamicEvent.class);

        send(
                bytes(writer.announcement()),
                bytes(writer.event(0, DynamicEvent.fromJson(Recorded.SURVEY), AttrList.empty())));

        listener.awaitEnd(1, PATIENCE);
        assertThat(events).containsExactly(Recorded.SURVEY);
    }

    @Test
    void aBigEndianSendersFramesAreReadAndProbesAreSkipped() throws IOException {
        listen("evpath.attributes=hello|a");
        String id = "02000014 00000001 00000002";
        try (Socket socket = call()) {
            socket.getOutputStream()
                    .write(hex("00000000 434d4800 01000014 ffffffff 00000005 00000000"
                            + "5042494f 00000060 00000002 00000000 0000000c 00000044" + id
                            + "0044 01 02 00 00 0000  003c 02 01 0000002c 00000001 00000004 04 1c 0001 0000 00 04 0000 0000"
                            + "00000030 00000032 00000004 00000000  6f6e6500 6100 696e746567657200 0000"
                            + "434d5000 01000000 00000010 deadbeef"
                            + "434d4c00 00000014 00000020 80000001  01010100 58d68708 00000007 34cbbc6e 00000002 0000010000000000 00000000"
                            + id + "00000000 fffffffe"
                            + "434d4200 00000000 00000014 00000000" + id + "00000000 00000100"));
            assertThat(socket.getInputStream().readNBytes(20)).hasSize(20);
        }

        listener.awaitEnd(1, PATIENCE);

        assertThat(events).containsExactly("{\"a\":-2}", "{\"a\":256}");
        assertThat(attributes.get(0))
                .isEqualTo(AttrList.parse("a=7, hello=1099511627776, evpath.struct=one, evpath.stone=2147483649"));
    }

    /** The chain's frame has 16 bytes of header, 24 of record header, and then three links of 16. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            80 | 16 | false | its pointers form a cycle
            48 | 40 | false | field 'chain.next': 16 bytes at offset 40 lie outside the record's 48
            55 | -1 | false | lie outside
            28 | 49 | false | its record is cut short
            20 | 0  | false | its format was never announced
            40 | 11 | true  | its checksum is wrong
            """)
    void aDamagedEventIsReportedAndTheNextArrives(int at, byte value, boolean checked, String words)
            throws IOException {
        listen("");
        var writer = writer(Recorded.CHAIN_LAYOUT);
        byte[] sound = bytes(writer.event(0, DynamicEvent.fromJson(Recorded.CHAIN), AttrList.empty()));
        byte[] damaged = sound.clone();
        damaged[0] = checked ? damaged[0] : 0;
        damaged[at] = value;

        send(bytes(writer.announcement()), damaged, sound);

        assertFails(1, FormatException.class, words);
        listener.awaitEnd(1, PATIENCE);
        assertThat(events).containsExactly(Recorded.CHAIN);
    }

    @Test
    void pointersThatShareTheirTargetsCannotMultiplyAnEvent() throws IOException {
        listen("");
        var writer = writer(
                "{\"name\": \"tree\", \"fields\": [{\"name\": \"a\", \"type\": \"*tree\"}, {\"name\": \"b\", \"type\": \"*tree\"}]}");
        ByteBuffer frame = writer.event(
                        0,
                        DynamicEvent.fromJson("{\"a\":".repeat(60) + "null" + ",\"b\":null}".repeat(60)),
                        AttrList.empty())
                .put(0, (byte) 0);
        for (int at = 40; at < frame.limit(); at += 16) {
            frame.putLong(at + 8, frame.getLong(at));
        }

        send(bytes(writer.announcement()), bytes(frame));

        assertFails(1, FormatException.class, "stand for far more values");
    }

    @Test
    void aFrameThatIsCutOffOrUnknownLosesThatSenderAlone() throws IOException {
        listen("");
        byte[] frames = Recorded.frames();
        try (Socket stranger = call()) {
            stranger.getOutputStream().write("GET / HTTP/1.1\r\n".getBytes(UTF_8));
            assertThat(stranger.getInputStream().read()).isNegative();
        }

        send(Arrays.copyOf(frames, frames.length - 1));
        assertFails(1, PeerLostException.class, "after 3 events: its connection closed in the middle of a frame");
        send(hex("00435645"));
        assertFails(2, PeerLostException.class, "no kind of EVPath's");
        send(frames);

        listener.awaitEnd(3, PATIENCE);
        assertThat(events).hasSize(7);
    }

    @Test
    void memoryIsBoundedAndASilentSenderCannotKeepIt() throws IOException {
        listen("memory.receive=1MiB, peer-timeout=500ms");
        var writer = writer("{\"name\": \"text\", \"fields\": [{\"name\": \"s\", \"type\": \"string\"}]}");
        String large = "{\"s\":\"" + "x".repeat(600_000) + "\"}";
        byte[] fits = bytes(writer.event(0, DynamicEvent.fromJson(large), AttrList.empty()));
        byte[] never = bytes(writer.event(0, DynamicEvent.fromJson(large.replace("x", "xx")), AttrList.empty()));
        try (Socket silent = greet()) {
            silent.getOutputStream().write(fits, 0, 100);

            send(bytes(writer.announcement()), never, fits);

            assertFails(2, FormatException.class, "over the limit of 1 MiB");
            assertFails(2, PeerLostException.class, "while others waited for memory.receive");
            listener.awaitEnd(2, PATIENCE);
        }
        assertThat(events).containsExactly(large);
    }
}
