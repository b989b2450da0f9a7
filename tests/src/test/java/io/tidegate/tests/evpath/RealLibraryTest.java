package io.tidegate.tests.evpath;

import static io.tidegate.tests.support.Child.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.PeerLostException;
import io.tidegate.attr.AttrList;
import io.tidegate.evpath.EvpathBridge;
import io.tidegate.evpath.EvpathContacts;
import io.tidegate.evpath.EvpathLayout;
import io.tidegate.evpath.EvpathListener;
import io.tidegate.evpath.layout.JsonLayouts;
import io.tidegate.evpath.layout.Layout;
import io.tidegate.evpath.net.Sender;
import io.tidegate.evpath.wire.Frames;
import io.tidegate.examples.evpath.Relay;
import io.tidegate.stone.Entry;
import io.tidegate.stone.Graph;
import io.tidegate.tests.cli.CommandFixture;
import io.tidegate.tests.support.Child;
import io.tidegate.tests.support.Rig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Both directions, with a C program on the real library at the other end. */
class RealLibraryTest extends CommandFixture {
    private static final int BULK_CELLS = 8 << 20;
    private static final String SURVEY_IN_C =
            "survey -128 65535 -9223372036854775808 4294967295 18446744073709551615 1.5 A 1 2 kPa 1,2,3,-4 tides null 0@head [1@n1 '' 0,127] [2@node2 'hét' 128,255] 0 -3:0.125 null 9";

    private static Path peer;

    record Spot(short row, double weight) {}

    record Field(long step, String name, Spot peak, double[] cells) {}

    @BeforeAll
    static void compile(@TempDir Path bin) {
        peer = RealEvpath.compile(Recorded.file("peer.c"), bin);
    }

    @Test
    void theRecordingIsWhatTheLibrarySends() throws IOException {
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Child sender = RealEvpath.run(
                        peer,
                        "send",
                        EvpathContacts.format(AttrList.parse("evpath.stone=3, IP_ADDR=2130706433")
                                .with("IP_PORT", server.getLocalPort())))) {
            server.setSoTimeout((int) PATIENCE.toMillis());
            try (Socket socket = server.accept()) {
                socket.setSoTimeout((int) PATIENCE.toMillis());
                socket.getInputStream().readNBytes(Frames.handshake(1, false).limit());
                socket.getOutputStream().write(Frames.handshake(1, true).array());
                byte[] sent = socket.getInputStream().readAllBytes();
                Path fresh = Files.writeString(
                        Path.of("target/peer-send.hex"),
                        HexFormat.of().formatHex(sent).replaceAll("(.{1,96})", "$1\n"));

                sender.awaitSuccess();
                assertThat(sent)
                        .as("after a change to peer.c, copy %s beside it", fresh.toAbsolutePath())
                        .isEqualTo(Recorded.frames());
            }
        }
    }

    @Test
    void theCommandPrintsAndRepublishesWhatCSends() {
        Child receive = tidegate("evpath receive --senders 1 --stream all --stream-contact-file s");
        Child sub = tidegate("sub all --from s");
        String contact = receive.awaitErr("EVPath senders at ").replaceAll(".* at 0:", "41:");

        try (Child sender = RealEvpath.run(peer, "send", contact)) {
            sender.awaitSuccess();
        }

        assertThat(receive.awaitSuccess().out().lines()).isEqualTo(Recorded.ALL);
        assertThat(sub.awaitSuccess().out().lines()).isEqualTo(Recorded.ALL);
    }

    @Test
    void theCommandSendsEveryKindOfFieldAndStopsAtOneThatDoesNotFit() throws IOException {
        try (Child receiver = RealEvpath.run(peer, "receive", "3")) {
            String contact = write("c", receiver.awaitOut(":"));
            write("in", Recorded.SURVEY + "\n" + Recorded.SURVEY.replace("65535", "65536") + "\n");
            write("chain.json", Recorded.CHAIN_LAYOUT);

            assertFails(
                    tidegate("evpath send in --to c --format '" + Recorded.file("survey.json") + "'"),
                    2,
                    "in, line 2: field 'survey.port': it takes an unsigned integer of 2 bytes, but was given 65536");
            tidegate("evpath send --format chain.json --to " + contact)
                    .writeLine(Recorded.CHAIN)
                    .writeLine("{\"value\":1,\"next\":null}")
                    .closeInput()
                    .awaitSuccess();

            assertThat(receiver.awaitSuccess().out().lines().skip(1))
                    .containsExactly(SURVEY_IN_C, "chain 10 20 30", "chain 1");
        }
    }

    /** No such machine is at hand, so C vouches here for the bytes that {@link ReceivingTest} then reads. */
    @ParameterizedTest
    @CsvSource({"false, 8", "true, 4", "false, 4"})
    void cReadsWhatIsWrittenAsAnotherMachineWould(boolean little, int pointerSize) throws IOException {
        ByteOrder order = little ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
        Layout layout = JsonLayouts.read(
                EvpathLayout.of("field", Field.class)
                        .toString()
                        .replaceAll(",\"(offset\":\\d+|size\":(16|48|40))", "")
                        .replace("\"string\",\"size\":8", "\"string\""),
                new Layout.Machine(order, order, pointerSize, false));
        try (Child receiver = RealEvpath.run(peer, "receive", "1")) {
            var sender = new Sender<>(receiver.awaitOut(":"), Field.class, layout, AttrList.empty());
            sender.submit(field(3, 5), AttrList.empty());
            sender.close();

            assertThat(receiver.awaitSuccess().out()).endsWith("field 3 bulk 1:2, 5 cells, 0 wrong, 0 0 0 none\n");
        }
    }

    @Test
    void aBridgeStoneSendsRecordsWith64MebibytesAndAttributes() {
        try (Child receiver = RealEvpath.run(peer, "receive", "2")) {
            try (var bridge = EvpathBridge.connect(
                            receiver.awaitOut(":"), Field.class, EvpathLayout.of("field", Field.class));
                    var graph = new Graph()) {
                Entry<Field> fields = graph.entry("fields");
                fields.to(bridge.stone(graph, "to C"));
                graph.start();
                fields.submit(field(1, BULK_CELLS), Recorded.ATTRIBUTES);
                fields.submit(field(2, 0));
            }

            assertThat(receiver.awaitSuccess().out().lines().skip(1))
                    .containsExactly(
                            "field 1 bulk 1:2, 8388608 cells, 0 wrong, -7 1099511627776 0.5 pier",
                            "field 2 bulk 1:2, 0 cells, 0 wrong, 0 0 0 none");
        }
    }

    @Test
    void arraysOf64MebibytesArriveWholeAndASlowHandlerHoldsCBack() throws InterruptedException {
        var entered = new CountDownLatch(1);
        var resume = new CountDownLatch(1);
        List<Boolean> whole = new CopyOnWriteArrayList<>();
        try (var listener = EvpathListener.builder()
                        .on(Field.class, (field, attributes) -> {
                            entered.countDown();
                            resume.await(PATIENCE.toSeconds(), TimeUnit.SECONDS);
                            whole.add(Arrays.equals(
                                    field.cells(),
                                    field(whole.size() + 1, BULK_CELLS).cells()));
                        })
                        .listen(AttrList.empty());
                Child sender = RealEvpath.run(peer, "bulk", listener.contact(), "2")) {
            assertThat(entered.await(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
            sender.awaitOut("sent 1");
            assertThatThrownBy(() -> sender.awaitOut(line -> true, Duration.ofMillis(700)))
                    .hasMessageContaining("did not print");

            resume.countDown();
            listener.awaitEnd(1, PATIENCE);

            assertThat(whole).containsExactly(true, true);
            sender.awaitSuccess();
        }
    }

    @Test
    void aKilledReceiverIsReported() {
        try (Child receiver = RealEvpath.run(peer, "receive", "9")) {
            var bridge =
                    EvpathBridge.connect(receiver.awaitOut(":"), Field.class, EvpathLayout.of("field", Field.class));
            receiver.signal("STOP");
            bridge.submit(field(1, 1));
            receiver.kill();

            assertThatThrownBy(bridge::close)
                    .isInstanceOf(PeerLostException.class)
                    .hasMessageContaining("before it had read everything");
        }
    }

    @Test
    void theExampleFiltersTheStepsOfACProgramForSub() throws IOException {
        Path simulation = RealEvpath.compile(RealEvpath.EXAMPLES.resolve("simulation.c"), folder);
        Path contact = folder.resolve("run/evpath.contact");
        try (Child relay = Child.java(Relay.class).in(folder).start()) {
            Child sub = tidegate("sub steps --from run/steps.contact");
            Rig.patiently().until(() -> Files.exists(contact));
            try (Child c = RealEvpath.run(simulation, Files.readString(contact).strip())) {
                c.awaitSuccess();
            }

            assertThat(sub.awaitSuccess().out().lines())
                    .hasSize(4)
                    .startsWith("{\"number\":5,\"time\":1.25,\"celsius\":[90.0,72.5,55.0,37.5]}")
                    .endsWith("{\"number\":20,\"time\":5.0,\"celsius\":[60.0,50.0,40.0,30.0]}");
            relay.awaitSuccess();
            assertThat(contact).doesNotExist();
        }
    }

    private static Field field(long step, int cells) {
        var values = new double[cells];
        Arrays.setAll(values, i -> i + step);
        return new Field(step, "bulk", new Spot((short) 1, 2), values);
    }
}
