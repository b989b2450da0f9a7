package io.tidegate.socket.tls;

import io.tidegate.attr.AttrList;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.nio.channels.SelectionKey;

/** Two TLS wires on a socket in memory. The dialler dials {@code localhost}. */
public record TlsPair(CutWire socket, Wire dialler, Wire listener) {
    public static TlsPair on(CutWire socket, AttrList dialler, AttrList listener) {
        return new TlsPair(
                socket,
                Tls.load(dialler).dialled(socket, "localhost"),
                Tls.load(listener).accepted(socket.peer()));
    }

    /** Does the handshake, calling each end only when a selector would. */
    public TlsPair open() throws IOException {
        boolean dialled = dialler.finishConnect();
        boolean accepted = listener.finishConnect();
        for (int turn = 0; turn < 100_000 && !(dialled && accepted); turn++) {
            dialled = dialled || (isReady(dialler, socket) && dialler.finishConnect());
            accepted = accepted || (isReady(listener, socket.peer()) && listener.finishConnect());
        }
        if (!(dialled && accepted)) {
            throw new AssertionError("the handshake is stuck");
        }
        return this;
    }

    private static boolean isReady(Wire wire, CutWire socket) {
        return wire.connectInterest() == SelectionKey.OP_READ ? socket.isReadable() : socket.isWritable();
    }
}
