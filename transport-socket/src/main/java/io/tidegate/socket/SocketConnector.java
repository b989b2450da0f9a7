package io.tidegate.socket;

import io.tidegate.attr.AttrList;
import io.tidegate.spi.Acceptor;
import io.tidegate.spi.Connector;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.net.InetAddress;

/** Opens TCP and Unix-domain sockets. Thread-safe. */
public final class SocketConnector implements Connector {
    private final TcpSockets tcp;

    /** Creates one that uses the system's name service. */
    public SocketConnector() {
        this(InetAddress::getAllByName);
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
        return UnixSockets.isUnix(address) ? UnixSockets.listen(address) : tcp.listen(address);
    }

    @Override
    public Wire dial(String address, AttrList settings) throws IOException {
        return UnixSockets.isUnix(address) ? UnixSockets.dial(address) : tcp.dial(address);
    }

    @Override
    public boolean isHostOnly(String address) {
        return UnixSockets.isUnix(address) || tcp.isHostOnly(address);
    }
}
