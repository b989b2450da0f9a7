package io.tidegate.tests.support;

import io.tidegate.Contact;
import io.tidegate.attr.Key;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Forwards loopback TCP connections to a manager, counts their bytes, and breaks them on demand. Thread-safe: its
 * monitor guards the sockets, the target and the gate.
 */
public final class Relay implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final ServerSocket server;
    private final List<Socket> sockets = new ArrayList<>();
    private final AtomicLong bytes = new AtomicLong();
    private int targetPort;
    private boolean suspended;
    private boolean stalled;
    private volatile boolean swallowing;

    /** Starts {@linkplain #unplug unplugged}. */
    Relay() {
        try {
            server = new ServerSocket(0, 50, LOOPBACK);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        start(this::accept);
    }

    /** A bare address, so that it reaches whichever run is behind the relay. */
    public Contact contact() {
        return Contact.parse(LOOPBACK.getHostAddress() + ":" + server.getLocalPort());
    }

    /** The bytes read so far, in both directions. */
    public long bytes() {
        return bytes.get();
    }

    /** Drops every byte until the next cut, as a network does before either end has noticed that it is broken. */
    public void swallow() {
        swallowing = true;
    }

    /** Holds back every byte until it is resumed, and loses none. */
    public synchronized void stall() {
        stalled = true;
    }

    /** Breaks every connection, losing the bytes on their way. New ones are forwarded. */
    public synchronized void cut() {
        sockets.forEach(Relay::close);
        sockets.clear();
        swallowing = false;
    }

    /** Breaks every connection, and leaves new ones unanswered until it is resumed. */
    public synchronized void suspend() {
        suspended = true;
        cut();
    }

    /** Forgets its target, which has died, and hangs up on new connections until it is given another. */
    public synchronized void unplug() {
        targetPort = 0;
    }

    public synchronized void resume() {
        suspended = false;
        stalled = false;
        notifyAll();
    }

    /** Resumes, towards another manager. */
    public synchronized void resume(Contact target) {
        String address = target.attributes().get(Key.text("address").list()).get(0);
        targetPort = Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
        resume();
    }

    @Override
    public synchronized void close() {
        close(server);
        cut();
        resume();
    }

    private void accept() {
        try {
            while (true) {
                forward(server.accept());
            }
        } catch (IOException | InterruptedException closed) {
            close(server);
        }
    }

    private synchronized void forward(Socket dialler) throws InterruptedException {
        while (suspended) {
            wait();
        }
        try {
            if (server.isClosed() || targetPort == 0) {
                throw new IOException("the relay leads nowhere");
            }
            var listener = new Socket(LOOPBACK, targetPort);
            sockets.addAll(List.of(dialler, listener));
            dialler.setTcpNoDelay(true);
            listener.setTcpNoDelay(true);
            start(() -> copy(dialler, listener));
            start(() -> copy(listener, dialler));
        } catch (IOException unreachable) {
            close(dialler);
        }
    }

    private void copy(Socket from, Socket to) {
        var buffer = new byte[16 * 1024];
        try {
            for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
                bytes.addAndGet(count);
                awaitFlow();
                to.getOutputStream().write(buffer, 0, swallowing ? 0 : count);
            }
            to.shutdownOutput();
        } catch (IOException | InterruptedException broken) {
            // The other direction's thread then fails too, but only once it has passed on what it has read.
            close(to);
        }
    }

    private synchronized void awaitFlow() throws InterruptedException {
        while (stalled) {
            wait();
        }
    }

    private static void start(Runnable work) {
        var thread = new Thread(work, "relay");
        thread.setDaemon(true);
        thread.start();
    }

    private static void close(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
