package io.tidegate.spi;

import io.tidegate.attr.AttrList;
import java.io.IOException;

/** Opens the sockets on which every connection begins. Called from any thread but the loop. */
public interface Connector extends Plugin {
    /** {@return whether this connector understands the address; the empty one asks for a default} */
    boolean handles(String address);

    /** Binds a listening socket. The message of an exception is shown to the user. */
    Acceptor listen(String address, AttrList settings) throws IOException;

    /** Starts to connect. It may wait for a name to resolve, but not for the peer: see {@link Wire#finishConnect}. */
    Wire dial(String address, AttrList settings) throws IOException;

    /**
     * Returns those of the settings that ask this connector to encrypt its wires. If there are any, events travel only
     * by the transport of this connector's name, and the settings must be the whole manager's. Unlike the
     * rest, the loop calls this too, so it must not wait.
     */
    default AttrList encryption(AttrList settings) {
        return AttrList.empty();
    }

    /** {@return whether the address can be reached only from the host that listens on it} */
    boolean isHostOnly(String address);
}
