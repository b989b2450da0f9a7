package io.tidegate.tests.security;

import static io.tidegate.tests.support.Rig.PATIENCE;

import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.CompletableFuture;

/** Forwards one loopback connection, and keeps what each end sent. Thread-safe. */
final class Tap implements AutoCloseable {
    static final int GREETING = 64;
    static final int PROOF = 32;

    final ByteArrayOutputStream fromDialler = new ByteArrayOutputStream();
    final ByteArrayOutputStream fromListener = new ByteArrayOutputStream();

    private final ServerSocket server = server();

    /** Says which bits of a byte to flip on its way. */
    interface Damage {
        int at(boolean fromDialler, long offset);
    }

    private final Damage damage;

    Tap(Contact listener) throws IOException {
        this(listener, (dialler, offset) -> 0);
    }

    Tap(Contact listener, Damage damage) throws IOException {
        this.damage = damage;
        start(() -> {
            try (Socket near = server.accept();
                    Socket far = call(listener)) {
                var answered = new CompletableFuture<Void>();
                start(() -> {
                    copy(far, near, fromListener);
                    answered.complete(null);
                });
                copy(near, far, fromDialler);
                answered.join();
            } catch (IOException e) {
                throw new AssertionError("the tap failed", e);
            }
        });
    }

    static ServerSocket server() throws IOException {
        var server = new ServerSocket(0, 8, InetAddress.getByName("127.0.0.1"));
        server.setSoTimeout((int) PATIENCE.toMillis());
        return server;
    }

    static Contact contactOf(ServerSocket server) {
        return Contact.parse("127.0.0.1:" + server.getLocalPort());
    }

    static InetSocketAddress addressOf(Contact listener) {
        String address = listener.attributes().get(Key.text("address").list()).get(0);
        return new InetSocketAddress("127.0.0.1", Integer.parseInt(address.substring(address.lastIndexOf(':') + 1)));
    }

    static Socket call(Contact listener) throws IOException {
        var socket = new Socket();
        socket.setSoTimeout((int) PATIENCE.toMillis());
        socket.setTcpNoDelay(true);
        socket.connect(addressOf(listener), (int) PATIENCE.toMillis());
        return socket;
    }

    Contact contact() {
        return contactOf(server);
    }

    /** Returns the offer in the listener's second message, which answers the first proposal. */
    AttrList listenersOffer() {
        ByteBuffer bytes = ByteBuffer.wrap(fromListener.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
        int hello = GREETING + PROOF;
        int answer = hello + Integer.BYTES + bytes.getInt(hello) + PROOF;
        return AttrList.readFrom(bytes.slice(answer + Integer.BYTES, bytes.getInt(answer)))
                .get(Key.nested("offer"));
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    private void copy(Socket from, Socket to, ByteArrayOutputStream record) {
        var buffer = new byte[4096];
        try {
            try {
                for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
                    for (int i = 0; i < count; i++) {
                        buffer[i] ^= (byte) damage.at(record == fromDialler, record.size() + i);
                    }
                    record.write(buffer, 0, count);
                    to.getOutputStream().write(buffer, 0, count);
                }
            } finally {
                to.shutdownOutput();
            }
        } catch (IOException broken) {
            return; // The managers report it, if it matters.
        }
    }

    private static void start(Runnable work) {
        var thread = new Thread(work, "tap");
        thread.setDaemon(true);
        thread.start();
    }
}
