package io.tidegate.tests.conformance;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.TidegateException;
import io.tidegate.TransportStatus;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Inbox;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Remote;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import io.tidegate.tests.support.Shape;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which transport a connection gets, and what it says of the others. */
class SelectionTest {
    @RegisterExtension
    final Rig rig = new Rig(Route.SOCKET_TCP);

    @ParameterizedTest(name = "[{0}] dialling [{1}] gets {2}")
    @CsvSource(delimiter = ';', textBlock = """
            ''                   ; ''                   ; fabric/local
            transport=socket     ; ''                   ; socket
            ''                   ; transport=socket     ; socket
            transport=pipe       ; ''                   ; pipe
            ''                   ; transport=pipe       ; pipe
            transport=pipe|socket; ''                   ; pipe
            transport=socket|pipe; ''                   ; socket
            transport=pipe|socket; transport=socket     ; socket
            transport=socket|pipe; transport=fabric|pipe; pipe
            """)
    void bothEndsAgreeOnTheBestTransportThatBothAllow(String dialler, String listener, String expected) {
        assertThat(sendAcross(dialler, listener).transport()).isEqualTo(expected);
    }

    @Test
    void aPluginIsListedAfterTheBuiltInTransports() {
        assertThat(rig.manager("").transports())
                .filteredOn(status -> status.reason().isEmpty())
                .extracting(TransportStatus::name)
                .containsSubsequence("fabric/local", "socket", "pipe");
    }

    @Test
    void twoRequirementsThatDifferFailWithBothValues() {
        assertRefused("transport=pipe", "transport=socket").hasMessageContainingAll("pipe", "socket");
    }

    @Test
    void aRequiredTransportThatCannotWorkFailsWithItsReason() {
        assertRefused("transport=pipe, piggyback-limit=512KiB", "").hasMessageContainingAll("pipe", "at most 256KiB");
    }

    @Test
    void aPreferredTransportThatCannotWorkIsPassedOverWithItsReason() {
        Connection connection = sendAcross("transport=pipe|socket, piggyback-limit=512KiB", "");

        assertThat(connection.transport()).isEqualTo("socket");
        assertThat(reasonAgainst("pipe", connection)).contains("at most 256KiB");
    }

    @Test
    void aRequiredProviderThatIsAbsentFailsByName() {
        assertRefused("fabric.provider=cxi", "").hasMessageContaining("fabric/cxi");
    }

    @Test
    void aPreferredProviderThatIsAbsentIsPassedOverWithAReason() {
        Connection connection = sendAcross("fabric.provider=cxi|local", "");

        assertThat(connection.transport()).isEqualTo("fabric/local");
        assertThat(reasonAgainst("fabric/cxi", connection)).isNotBlank();
    }

    @Test
    void withoutItsSharedMemoryFolderLocalGivesWayToSocketsAndSaysWhy() {
        String missing = rig.file("missing").toString();

        Connection connection = sendAcross("fabric.shm-dir=" + missing, "fabric.shm-dir=" + missing);

        assertThat(connection.transport()).isEqualTo("socket");
        assertThat(reasonAgainst("fabric/local", connection)).contains(missing);
    }

    @Test
    void withoutItsSharedMemoryFolderARequiredLocalFailsWithThePath() {
        String missing = rig.file("missing").toString();

        assertRefused("transport=fabric, fabric.provider=local, fabric.shm-dir=" + missing, "")
                .hasMessageContaining(missing);
    }

    @ParameterizedTest(name = "cross-memory: {0}")
    @ValueSource(booleans = {true, false})
    void localMovesBlocksFromSharedAndFromPrivateMemory(boolean crossMemory) throws IOException {
        Path folder = Files.createDirectory(rig.file("shm"));
        AttrList settings =
                Route.FABRIC_LOCAL.settings("fabric.cross-memory=" + crossMemory + ", fabric.shm-dir=" + folder);
        ConnectionManager receiver = rig.manager(settings);
        var inbox = new Inbox();
        var subscription = receiver.subscribe("parcels", Parcel.class).onEvent(inbox);
        Remote sender = rig.remote(settings).publish("parcels").connect(rig.listen(receiver), Route.FABRIC_LOCAL);
        List<Shape> early = Shape.mixed(3);
        List<Shape> late = List.of(Shape.blocks(96 * MIB, 5), Shape.SMALL, Shape.array(40 * MIB + 1));

        sender.submit(early).awaitHandled().finish();
        // With the folder gone, as when it is full, blocks that need new memory get private memory.
        Files.move(folder, rig.file("gone"));
        sender.submit(late).end();
        subscription.awaitEnd(PATIENCE);

        inbox.assertHolds(Stream.concat(early.stream(), late.stream()).toList());
        assertThat(folder).doesNotExist();
    }

    @Test
    void socketsWorkOverIpv6() throws IOException {
        Assumptions.assumeTrue(
                NetworkInterface.getByInetAddress(InetAddress.getByName("::1")) != null, "IPv6 is off on this host");
        ConnectionManager receiver = rig.manager("");

        Connection connection =
                sendAcross(rig.manager(""), receiver, receiver.listen(AttrList.parse("address=[::1]:0")));

        assertThat(connection.transport()).isEqualTo("socket");
        assertThat(connection.peer().address()).matches("\\[[0:]+1]:\\d+");
    }

    private Connection sendAcross(String dialler, String listener) {
        ConnectionManager receiver = rig.manager(AttrList.parse(listener));
        return sendAcross(rig.manager(AttrList.parse(dialler)), receiver, receiver.listen());
    }

    /** Proves that the two can exchange events and name the same transport, and returns the sender's connection. */
    private static Connection sendAcross(ConnectionManager sender, ConnectionManager receiver, Contact contact) {
        var inbox = new Inbox();
        var subscription = receiver.subscribe("parcels", Parcel.class).onEvent(inbox);
        var parcels = sender.publish("parcels", Parcel.class);
        Connection connection = parcels.connect(contact);
        List<Shape> shapes = List.of(Shape.SMALL, Shape.LARGE);
        shapes.forEach(shape -> Parcel.submit(sender, parcels, shape));
        parcels.end();
        subscription.awaitEnd(PATIENCE);
        inbox.assertHolds(shapes);
        assertThat(receiver.connections()).extracting(Connection::transport).containsExactly(connection.transport());
        return connection;
    }

    private AbstractThrowableAssert<?, ?> assertRefused(String dialler, String listener) {
        Contact contact = rig.manager(AttrList.parse(listener)).listen();
        // With no deadline to fall back on, only a refusal can end the dial.
        ConnectionManager manager = rig.manager(AttrList.parse(dialler).with("connect-timeout", "forever"));
        return assertThatThrownBy(() -> manager.connect(contact)).isInstanceOf(TidegateException.class);
    }

    private static String reasonAgainst(String candidate, Connection connection) {
        return connection.rejected().stream()
                .filter(status -> status.name().equals(candidate))
                .findFirst()
                .flatMap(TransportStatus::reason)
                .orElseThrow(() -> new AssertionError("no reason against " + candidate + ": " + connection.rejected()));
    }
}
