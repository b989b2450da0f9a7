package io.tidegate.socket;

import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.socket.tls.Tls;
import io.tidegate.spi.Acceptor;
import io.tidegate.spi.Connector;
import io.tidegate.spi.Plugin;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;

/** Opens TCP and Unix-domain sockets, plain or with TLS. Thread-safe. */
public final class SocketConnector implements Connector {
    private static final Key<String> ENCRYPT = Key.text("encrypt");

    private final TcpSockets tcp;

    /** Creates one that uses the system's name service. */
    public SocketConnector() {
        this(new FreshNames());
    }

    SocketConnector(Hosts.NameService names) {
        tcp = new TcpSockets(new Hosts(names));
    }

    @Override
    public String name() {
        return "socket";
    }

    @Override
    public int priority() {
        return 0;
    }

    /** Claims malformed addresses too, so as to explain them; only a URL is left to others. */
    @Override
    public boolean handles(String address) {
        return UnixSockets.isUnix(address) || !address.contains("://");
    }

    @Override
    public Acceptor listen(String address, AttrList settings) throws IOException {
        UnaryOperator<Acceptor> secure =
                Tls.askedBy(settings).isEmpty() ? UnaryOperator.identity() : Tls.forListener(settings);
        return secure.apply(UnixSockets.isUnix(address) ? UnixSockets.listen(address) : tcp.listen(address));
    }

    @Override
    public Wire dial(String address, AttrList settings) throws IOException {
        if (Tls.askedBy(settings).isEmpty()) {
            return dialPlain(address);
        }
        Tls tls = Tls.load(settings);
        String host =
                UnixSockets.isUnix(address) ? "" : TcpAddress.parse(address).host();
        // An IPv6 scope is no part of the name in a certificate.
        return tls.dialled(dialPlain(address), host.isEmpty() ? "localhost" : host.replaceFirst("%.*", ""));
    }

    @Override
    public List<Key<?>> keys() {
        return Tls.KEYS;
    }

    @Override
    public AttrList encryption(AttrList settings) {
        AttrList asked = Tls.askedBy(settings);
        return settings.find(ENCRYPT).filter("always"::equalsIgnoreCase).isPresent()
                ? asked.with(ENCRYPT, "always")
                : asked;
    }

    @Override
    public List<Plugin> companions() {
        return List.of(new SocketTransport());
    }

    @Override
    public boolean isHostOnly(String address) {
        return UnixSockets.isUnix(address) || tcp.isHostOnly(address);
    }

    private Wire dialPlain(String address) throws IOException {
        return UnixSockets.isUnix(address) ? UnixSockets.dial(address) : tcp.dial(address);
    }
}
