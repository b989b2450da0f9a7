package io.tidegate.evpath.net;

import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.evpath.wire.Contacts;
import io.tidegate.internal.file.OwnedFile;
import io.tidegate.internal.loop.Deadline;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Listens as an EVPath manager. One thread reads all connections and runs the handlers, so while a handler is busy
 * nothing is read, and TCP holds the senders back. That thread owns all but the outcomes and {@code closed}.
 */
public final class Server {
    static final Logger LOG = LoggerFactory.getLogger("io.tidegate.evpath.EvpathListener");

    private static final int CONNECTIONS_LIMIT = 4096;
    private static final long REVIEW_MILLIS = 250;

    private final Outcomes outcomes = new Outcomes();
    private final int manager = ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE);
    private final Set<Caller> callers = new HashSet<>();

    /** Those whose next frame lacks memory, in the order in which they get it. */
    private final Queue<Caller> waiting = new ArrayDeque<>();

    private final Thread thread = new Thread(this::run, "tidegate-evpath");
    private final Dispatcher dispatcher;
    private final Selector selector;
    private final SelectionKey acceptor;
    private final AttrList contact;
    private final @Nullable OwnedFile file;
    private final long memory;
    private final Duration peerTimeout;
    private final Duration closeTimeout;
    private long reserved;
    private long reviewedAt = System.nanoTime();
    private volatile boolean closed;

    private Server(List<Route<?>> routes, AttrList settings, ServerSocketChannel channel, Selector selector)
            throws IOException {
        this.dispatcher = new Dispatcher(routes, settings.get(Keys.NAMES));
        this.selector = selector;
        this.memory = settings.get(Keys.MEMORY);
        this.peerTimeout = settings.get(Keys.PEER_TIMEOUT);
        this.closeTimeout = settings.get(Keys.CLOSE_TIMEOUT);
        Binding.bind(channel, settings.get(Keys.ADDRESS));
        this.acceptor = channel.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        this.contact = Binding.contact((InetSocketAddress) channel.getLocalAddress(), settings.find(Keys.ADVERTISE))
                .with(Contacts.MANAGER, (long) manager)
                .with(
                        Contacts.STONE,
                        routes.get(0).pattern().find(Contacts.STONE).orElse(0L));
        this.file = settings.find(Keys.CONTACT_FILE)
                .map(path -> ContactFile.write(path, Contacts.format(contact)))
                .orElse(null);
    }

    public static Server start(List<Route<?>> routes, AttrList settings) {
        settings.validate(Keys.OF_LISTENER);
        List<Closeable> opened = new ArrayList<>();
        try {
            ServerSocketChannel channel = ServerSocketChannel.open(StandardProtocolFamily.INET);
            opened.add(channel);
            Selector selector = Selector.open();
            opened.add(selector);
            var server = new Server(routes, settings, channel, selector);
            server.thread.setDaemon(true);
            server.thread.start();
            opened.clear();
            return server;
        } catch (IOException e) {
            throw new TidegateException(
                    "cannot listen for EVPath on " + settings.get(Keys.ADDRESS) + ": " + e.getMessage(), e);
        } finally {
            opened.forEach(Server::close);
        }
    }

    public AttrList contact() {
        return contact;
    }

    public void awaitEnd(int senders, Duration timeout) {
        if (Thread.currentThread() == thread) {
            throw new IllegalStateException("a handler cannot wait for the end of its own listener");
        }
        outcomes.await(senders, Deadline.after(timeout));
    }

    public void close() {
        closed = true;
        selector.wakeup();
        if (file != null) {
            file.close();
        }
        if (Thread.currentThread() != thread) {
            try {
                TimeUnit.NANOSECONDS.timedJoin(thread, Deadline.nanos(closeTimeout));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            outcomes.close();
        }
    }

    private void run() {
        try {
            while (!closed) {
                selector.select(REVIEW_MILLIS);
                // A handler's time is not a sender's silence, so only what this look has shown counts.
                long lookedAt = System.nanoTime();
                for (SelectionKey key : selector.selectedKeys()) {
                    if (key.attachment() instanceof Caller caller) {
                        serve(caller);
                    } else {
                        accept();
                    }
                }
                selector.selectedKeys().clear();
                review(lookedAt);
                admit();
            }
        } catch (IOException | RuntimeException | Error e) {
            outcomes.failed(new TidegateException("the EVPath listener has stopped: " + e, e));
        } finally {
            callers.forEach(Caller::disconnect);
            close(acceptor.channel());
            close(selector);
            outcomes.close();
        }
    }

    private void accept() {
        SocketChannel channel = null;
        try {
            channel = ((ServerSocketChannel) acceptor.channel()).accept();
            if (channel != null) {
                channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
                SelectionKey key = channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
                var caller = new Caller(key, manager, memory, dispatcher, outcomes);
                key.attach(caller);
                callers.add(caller);
            }
            acceptor.interestOps(callers.size() < CONNECTIONS_LIMIT ? SelectionKey.OP_ACCEPT : 0);
        } catch (IOException e) {
            // With no descriptor left, the caller stays in the backlog until the next review.
            outcomes.refused("cannot accept an EVPath sender: " + e.getMessage());
            acceptor.interestOps(0);
            if (channel != null) {
                close(channel);
            }
        }
    }

    private void serve(Caller caller) {
        try {
            if (!caller.read()) {
                drop(caller, null);
                return;
            }
            while (!closed && caller.frames.next()) {
                release(caller);
                Thread.interrupted(); // or a handler that leaves the flag set would make the selector spin
            }
            if (caller.frames.claim() > caller.reserved) {
                caller.key.interestOps(0);
                waiting.add(caller);
            }
        } catch (IOException e) {
            drop(caller, String.valueOf(e.getMessage()));
        } catch (OutOfMemoryError e) {
            drop(caller, "the heap has no room for a frame of " + caller.frames.claim() + " bytes; raise -Xmx");
        }
    }

    private void admit() {
        for (Caller next = waiting.peek();
                next != null && (reserved == 0 || reserved + next.frames.claim() <= memory);
                next = waiting.peek()) {
            waiting.remove();
            next.reserved = next.frames.claim();
            next.heardAt = System.nanoTime();
            next.key.interestOps(SelectionKey.OP_READ);
            reserved += next.reserved;
        }
    }

    /** EVPath has no heartbeats, so silence matters only before the handshake, or where it keeps memory from others. */
    private void review(long now) {
        if (now - reviewedAt < TimeUnit.MILLISECONDS.toNanos(REVIEW_MILLIS)) {
            return;
        }
        reviewedAt = now;
        for (Caller caller : List.copyOf(callers)) {
            boolean hogs = caller.reserved > 0 && !waiting.isEmpty();
            if ((hogs || !caller.frames.isGreeted()) && now - caller.heardAt > Deadline.nanos(peerTimeout)) {
                drop(
                        caller,
                        "it stalled for " + Units.formatDuration(peerTimeout) + " (peer-timeout) "
                                + (hogs
                                        ? "in the middle of a frame, while others waited for memory.receive"
                                        : "before its handshake"));
            }
        }
        acceptor.interestOps(callers.size() < CONNECTIONS_LIMIT ? SelectionKey.OP_ACCEPT : 0);
    }

    private void release(Caller caller) {
        reserved -= caller.reserved;
        caller.reserved = 0;
    }

    private void drop(Caller caller, @Nullable String cause) {
        release(caller);
        callers.remove(caller);
        waiting.remove(caller);
        caller.end(cause);
    }

    static void close(Closeable resource) {
        try {
            resource.close();
        } catch (IOException e) {
            LOG.debug("Closing failed", e);
        }
    }
}
