package io.tidegate.tests.pinned;

import static io.tidegate.tests.support.Rig.PATIENCE;

import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;

/** Plain sockets on the loopback interface, whose every wait has a deadline. */
final class Loopback {
    private static final String HOST = "127.0.0.1";

    static final AttrList ANY_PORT = AttrList.parse("address=" + HOST + ":0");

    private Loopback() {}

    static ServerSocket server() throws IOException {
        var server = new ServerSocket(0, 1, InetAddress.getByName(HOST));
        server.setSoTimeout((int) PATIENCE.toMillis());
        return server;
    }

    static Contact contactOf(ServerSocket server) {
        return Contact.parse(HOST + ":" + server.getLocalPort());
    }

    static Socket accept(ServerSocket server) throws IOException {
        return tuned(server.accept());
    }

    static Socket call(Contact listener) throws IOException {
        String address = listener.attributes().get(Key.text("address").list()).get(0);
        return tuned(new Socket(HOST, Integer.parseInt(address.substring(address.lastIndexOf(':') + 1))));
    }

    /** Runs one end of a conversation on a thread of its own. */
    static CompletableFuture<Void> start(Runnable work) {
        return CompletableFuture.runAsync(work, task -> {
            var thread = new Thread(task, "pinned");
            thread.setDaemon(true);
            thread.start();
        });
    }

    private static Socket tuned(Socket socket) throws IOException {
        socket.setSoTimeout((int) PATIENCE.toMillis());
        socket.setTcpNoDelay(true);
        return socket;
    }
}
