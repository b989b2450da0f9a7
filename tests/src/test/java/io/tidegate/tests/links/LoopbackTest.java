package io.tidegate.tests.links;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Notice;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Inbox;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import io.tidegate.tests.support.Shape;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class LoopbackTest {
    @RegisterExtension
    final Rig rig = new Rig(Route.UDP);

    private final Inbox inbox = new Inbox();

    @ParameterizedTest
    @EnumSource(names = {"UDP", "SOCKET_RAILS", "LOCAL_WRITE"})
    void smallAndLargeEventsArriveInOrder(Route route) {
        ConnectionManager receiver = rig.manager(route.settings(""));
        var pair = new Rig.Pair(route, rig.manager(route.settings("")), receiver, receiver.listen(rig.address(route)));
        receiver.subscribe("parcels", Parcel.class).onEvent(inbox);
        var parcels = pair.publish("parcels", Parcel.class);
        patiently()
                .until(() -> receiver.connections().stream()
                                .mapToInt(Connection::rails)
                                .sum()
                        == (route == Route.SOCKET_RAILS ? 2 : 1));

        parcels.awaitHandled(pair.submit(parcels, Shape.mixed(2)), PATIENCE);

        inbox.assertHolds(Shape.mixed(2));
    }

    @Test
    void aStrangersDatagramsAreNotAnsweredAndDoNoHarm() throws IOException {
        Set<Integer> before = ownPorts();
        Rig.Pair pair = rig.pair();
        pair.receiver().subscribe("parcels", Parcel.class).onEvent(inbox);
        var parcels = pair.publish("parcels", Parcel.class);
        Set<Integer> ports = ownPorts();
        ports.removeAll(before);
        assertThat(ports).hasSize(2);

        try (DatagramChannel stranger = DatagramChannel.open()) {
            stranger.bind(new InetSocketAddress("127.0.0.1", 0)).configureBlocking(false);
            for (int port : ports) {
                for (int length = 0; length < 100; length++) {
                    stranger.send(ByteBuffer.allocate(length), new InetSocketAddress("127.0.0.1", port));
                }
            }
            parcels.awaitHandled(pair.submit(parcels, List.of(Shape.SMALL)), PATIENCE);

            assertThat(stranger.receive(ByteBuffer.allocate(1))).isNull();
        }
        inbox.assertHolds(List.of(Shape.SMALL));
    }

    @Test
    void aListenerWithOneAddressHasOneRailAndSaysSo() {
        Queue<Notice> notices = new ConcurrentLinkedQueue<>();
        ConnectionManager dialler = rig.manager(Route.SOCKET_RAILS.settings(""));
        dialler.onNotice(notices::add);

        Connection connection = dialler.connect(rig.manager(AttrList.empty()).listen(rig.address(Route.SOCKET_TCP)));

        patiently().until(() -> notices.toString().contains("there is one rail and not 2"));
        assertThat(connection.rails()).isOne();
    }

    @Test
    void aGroupOnAnotherTransportIsNotIgnoredInSilence() {
        Queue<Notice> notices = new ConcurrentLinkedQueue<>();
        ConnectionManager publisher = rig.manager(Route.SOCKET_TCP.settings("multicast=239.1.2.3:7500"));
        publisher.onNotice(notices::add);
        ConnectionManager subscriber = rig.manager(AttrList.empty());
        subscriber.subscribe("parcels", Parcel.class).onEvent(inbox);

        publisher.publish("parcels", Parcel.class).connect(rig.listen(subscriber));

        patiently().until(() -> notices.toString().contains("that takes transport=udp"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"10.0.0.1:7500", "239.1.2.3", "239.1.2.3:0", "239.1.2.300:7500", "example:7500"})
    void whatIsNoGroupIsRefused(String group) {
        assertThatThrownBy(() -> rig.manager("multicast=" + group)).hasMessageContaining("as in 239.1.2.3:7500");
    }

    /** Returns the ports of this process's IPv4 UDP sockets. */
    private static Set<Integer> ownPorts() throws IOException {
        Set<String> own = new HashSet<>();
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            for (Path descriptor : descriptors.toList()) {
                try {
                    own.add(Files.readSymbolicLink(descriptor).toString());
                } catch (NoSuchFileException closed) {
                    // It was no socket of an open link.
                }
            }
        }
        return Files.readAllLines(Path.of("/proc/self/net/udp")).stream()
                .map(line -> line.strip().split(" +"))
                .filter(columns -> own.contains("socket:[" + columns[9] + "]"))
                .map(columns -> Integer.parseInt(columns[1].split(":")[1], 16))
                .collect(Collectors.toCollection(HashSet::new));
    }
}
