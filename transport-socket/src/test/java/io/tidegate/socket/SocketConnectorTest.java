package io.tidegate.socket;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidegate.attr.AttrList;
import io.tidegate.spi.Acceptor;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SocketConnectorTest {
    private final SocketConnector connector = new SocketConnector(SocketConnectorTest::lookUp);

    @TempDir
    private Path folder;

    @ParameterizedTest
    @CsvSource({
        "'','',0,0",
        "7000,'',7000,7000",
        ":7000,'',7000,7000",
        "7000-7010,'',7000,7010",
        "node-1.example,node-1.example,0,0",
        "ib0:7000-7010,ib0,7000,7010",
        "10.0.0.1:0,10.0.0.1,0,0",
        "*:65535,*,65535,65535",
        "[::]:1,::,1,1",
        "[fe80::1%eth0]:1,fe80::1%eth0,1,1",
        "[::1],::1,0,0",
        "::1,::1,0,0"
    })
    void everyFormOfAddressIsUnderstood(String text, String host, int first, int last) throws IOException {
        assertThat(TcpAddress.parse(text)).isEqualTo(new TcpAddress(host, first, last));
    }

    @ParameterizedTest
    @ValueSource(strings = {"h:", "h:x", "h:-1", "h:65536", "h:99999999999", "h:9-8", "h:0-8", "[::1", "[h]:1", "a b"})
    void aMalformedAddressIsQuoted(String text) {
        assertThatIOException().isThrownBy(() -> listen(text)).withMessageContaining("'" + text + "'");
    }

    @ParameterizedTest
    @CsvSource({"0:0:0:0:0:0:0:1,[::1]:5", "fd00:0:0:0:0:0:0:0,[fd00::]:5", "fd00:10:0:0:1:0:0:10,[fd00:10::1:0:0:10]:5"
    })
    void ipv6IsWrittenShort(String host, String text) {
        assertThat(TcpAddress.format(new InetSocketAddress(host, 5))).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "0", ":0", "127.0.0.1", "[::1]:0", "both"})
    void aListenerIsReachedAtTheAddressItGives(String address) throws IOException {
        assumeTrue(!address.contains("::") || hasIpv6(), "this host has no IPv6 loopback");
        try (Acceptor acceptor = listen(address);
                Wire dialled = dial(acceptor.addresses().get(0));
                Wire accepted = LinkPair.connect(dialled, acceptor)) {
            assertThat(acceptor.addresses())
                    .containsExactly(dialled.peerAddress())
                    .allMatch(connector::isHostOnly);
            assertThat(accepted.peerAddress()).isEqualTo(dialled.localAddress());
            assertThat(List.of(dialled, accepted))
                    .allSatisfy(wire -> assertThat(
                                    ((SocketChannel) wire.channel()).getOption(StandardSocketOptions.TCP_NODELAY))
                            .isTrue());
            assertThat(acceptor.accept()).isNull();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "localhost:1,true",
        "127.0.1.1:1,true",
        "[::1]:1,true",
        "7,true",
        "unix:s,true",
        "both:1,false",
        "[fd00::1]:1,false"
    })
    void hostOnlyAddressesAreKnownWithoutALookUp(String address, boolean hostOnly) {
        assertThat(connector.isHostOnly(address)).isEqualTo(hostOnly);
    }

    @Test
    void anInterfaceStandsForItsAddress() throws IOException {
        try (Acceptor acceptor = listen(loopbackName() + ":0")) {
            assertThat(acceptor.addresses().get(0)).startsWith("127.0.0.1:");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"ib9:7000", "192.0.2.77:7000"})
    void anUnknownInterfaceOrForeignAddressListsTheRealOnes(String address) throws IOException {
        assertThatIOException()
                .isThrownBy(() -> listen(address))
                .withMessageContainingAll(address.replace(":7000", ""), loopbackName() + " (127.0.0.1)");
    }

    @Test
    void aWildcardListsEveryAddressWithLoopbackLast() throws IOException {
        List<String> v4 = Hosts.dialable(InetAddress.getByName("0.0.0.0"), 7);
        assertThat(v4).endsWith("127.0.0.1:7").noneMatch(address -> address.startsWith("["));
        List<String> all = Hosts.dialable(InetAddress.getByName("::"), 7);
        assertThat(all).containsAll(v4).noneMatch(address -> address.startsWith("[fe80"));
        assertThat(all.stream().map(connector::isHostOnly).toList()).isSorted();
    }

    @Test
    void aRangeSkipsAPortInUseAndASinglePortReportsIt() throws IOException {
        try (Acceptor first = listen("")) {
            int port = portOf(first);
            assertThatIOException().isThrownBy(() -> listen(":" + port)).withMessageContaining(":" + port);
            try (Acceptor second = listen(port + "-" + Math.min(65_535, port + 50))) {
                assertThat(portOf(second)).isBetween(port + 1, port + 50);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"both", "both:0", "both:7000-7010"})
    void aDialNeedsOnePort(String address) {
        assertThatIOException().isThrownBy(() -> dial(address)).withMessageContaining("the one port");
    }

    @Test
    void aNameIsReachedAtItsSecondAddress() throws IOException {
        try (Acceptor acceptor = listen("127.0.0.1");
                Wire dialled = dial("both:" + portOf(acceptor));
                Wire accepted = LinkPair.connect(dialled, acceptor)) {
            assertThat(accepted.peerAddress()).isEqualTo(dialled.localAddress());
        }
    }

    @Test
    void aSocketThatReachesItselfCountsAsRefused() throws IOException {
        try (SocketChannel channel = SocketChannel.open().bind(new InetSocketAddress("127.0.0.1", 0))) {
            assertThatThrownBy(() -> LinkPair.soon(
                            SocketWire.dial(channel, channel.getLocalAddress(), () -> {})::finishConnect, true))
                    .isInstanceOf(ConnectException.class);
        }
    }

    @Test
    void aStaleSocketFileIsReplacedAndRemovedOnClose() throws IOException {
        Path path = folder.resolve("s");
        ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                .bind(UnixDomainSocketAddress.of(path))
                .close();
        try (Acceptor acceptor = listen("unix:" + path);
                Wire dialled = dial("unix:" + path);
                Wire accepted = LinkPair.connect(dialled, acceptor)) {
            assertThat(acceptor.addresses()).containsExactly("unix:" + path).contains(accepted.peerAddress());
        }
        assertThat(path).doesNotExist();
    }

    @Test
    void aLiveSocketAndAPlainFileAreLeftAlone() throws IOException {
        Path file = Files.writeString(folder.resolve("file"), "data");
        assertThatIOException().isThrownBy(() -> listen("unix:" + file)).withMessageContaining("not a socket");
        assertThat(file).hasContent("data");

        try (Acceptor live = listen("unix:" + folder.resolve("s"))) {
            assertThatIOException()
                    .isThrownBy(() -> listen(live.addresses().get(0)))
                    .withMessageContaining("already listens");
            assertThat(folder.resolve("s")).exists();
        }
    }

    @Test
    void aBadSocketPathIsExplained() {
        assertThatIOException()
                .isThrownBy(() -> listen("unix:/" + "x".repeat(120)))
                .withMessageContainingAll("121 bytes", "allows 106");
        assertThatIOException()
                .isThrownBy(() -> listen("unix:" + folder.resolve("no/s")))
                .withMessageContaining("folder must exist");
        assertThatIOException().isThrownBy(() -> listen("unix:")).withMessageContaining("needs a path");
    }

    private Acceptor listen(String address) throws IOException {
        return connector.listen(address, AttrList.empty());
    }

    private Wire dial(String address) throws IOException {
        return connector.dial(address, AttrList.empty());
    }

    private static int portOf(Acceptor acceptor) throws IOException {
        return TcpAddress.parse(acceptor.addresses().get(0)).firstPort();
    }

    private static String loopbackName() throws IOException {
        return NetworkInterface.getByInetAddress(InetAddress.getLoopbackAddress())
                .getName();
    }

    private static boolean hasIpv6() throws IOException {
        return NetworkInterface.getByInetAddress(InetAddress.getByName("::1")) != null;
    }

    /** Knows literals and one name, so that no test asks a name server. */
    private static InetAddress[] lookUp(String host) throws UnknownHostException {
        if (host.equals("both")) {
            return new InetAddress[] {InetAddress.getByName("::1"), InetAddress.getByName("127.0.0.1")};
        }
        if (host.contains(":") || host.matches("[\\d.]+")) {
            return InetAddress.getAllByName(host);
        }
        throw new UnknownHostException(host);
    }
}
