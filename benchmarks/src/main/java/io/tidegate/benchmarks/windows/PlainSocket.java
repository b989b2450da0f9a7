package io.tidegate.benchmarks.windows;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;

/**
 * Requests and replies on a TCP socket, with no Tidegate in them. A request starts with its own length and that of the
 * reply. One thread owns each end.
 */
final class PlainSocket implements AutoCloseable {
    /** One face of a 64 x 64 x 64 grid of doubles. */
    static final int HALO = 64 * 64 * Double.BYTES;

    private static final int HEADER = 2 * Integer.BYTES;
    private static final int BULK = 32 << 20;
    private static final int TIMEOUT_MILLIS = 30_000;

    private final Socket socket;
    private final byte[] buffer = new byte[2 * HALO];
    private final ByteBuffer header = ByteBuffer.wrap(buffer);

    PlainSocket(Socket socket) throws IOException {
        this.socket = socket;
        socket.setTcpNoDelay(true);
    }

    static PlainSocket connect(String host, int port) throws IOException {
        var socket = new Socket();
        socket.connect(new InetSocketAddress(InetAddress.getByName(host), port), TIMEOUT_MILLIS);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        return new PlainSocket(socket);
    }

    /** Sends a halo, and returns the nanoseconds until the peer's has arrived. */
    long exchangeHalos() throws IOException {
        return request(HALO, HALO);
    }

    /** Returns the bytes a second that one bulk transfer achieves, less its round trip. */
    double goodput() throws IOException {
        return BULK * 1e9 / (request(BULK, 1) - request(HEADER, 1));
    }

    /** Answers requests until the peer closes. */
    void serve() throws IOException {
        while (socket.getInputStream().readNBytes(buffer, 0, HEADER) == HEADER) {
            int reply = header.getInt(Integer.BYTES);
            read(header.getInt(0) - HEADER);
            write(reply);
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private long request(int length, int reply) throws IOException {
        header.putInt(0, length).putInt(Integer.BYTES, reply);
        long start = System.nanoTime();
        write(length);
        read(reply);
        return System.nanoTime() - start;
    }

    private void write(int length) throws IOException {
        for (int left = length; left > 0; left -= buffer.length) {
            socket.getOutputStream().write(buffer, 0, Math.min(left, buffer.length));
        }
    }

    private void read(int length) throws IOException {
        for (int left = length; left > 0; ) {
            int bytes = socket.getInputStream().read(buffer, 0, Math.min(left, buffer.length));
            if (bytes < 0) {
                throw new EOFException("the other host closed the foreground's socket");
            }
            left -= bytes;
        }
    }
}
