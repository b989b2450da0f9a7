package io.tidegate.internal.loop;

import io.tidegate.TidegateException;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * The sockets that the loop watches. It belongs to the loop.
 *
 * <p>Asking the selector costs more than a whole round trip in shared memory. So while the loop is awake, lifelines are
 * looked at only now and then, and a lone socket that carries events is simply read.
 */
public final class Sockets {
    /** A selector counts in milliseconds, so a shorter sleep is a nap that watches no socket. */
    static final long SHORTEST_SLEEP_NANOS = 1_000_000;

    private final Selector selector;
    private final List<Watcher> carrying = new ArrayList<>();
    private final Consumer<SelectionKey> note = this::note;
    private final List<SelectionKey> ready = new ArrayList<>();
    private int awaitingRoom;

    Sockets() {
        try {
            selector = Selector.open();
        } catch (IOException e) {
            throw new TidegateException("cannot open a selector: " + e.getMessage(), e);
        }
    }

    public SelectionKey watch(SelectableChannel channel, Watcher watcher, boolean carriesEvents) throws IOException {
        SelectionKey key = channel.register(selector, SelectionKey.OP_READ, watcher);
        if (carriesEvents) {
            carrying.add(watcher);
        }
        return key;
    }

    /** Runs {@code ready} whenever the channel is ready for what its key asks. The caller may change that interest. */
    public SelectionKey watch(SelectableChannel channel, int operations, Runnable ready) throws IOException {
        return channel.register(selector, operations, ready);
    }

    /** Deregisters such a channel at once, so that closing it frees its port and another loop may take it. */
    public void release(SelectionKey key) throws IOException {
        key.cancel();
        selector.selectNow(stillReady -> {});
    }

    /** Calls the watcher once, when its socket has room. */
    public void awaitWritable(SelectionKey key) {
        if (key.isValid() && (key.interestOpsOr(SelectionKey.OP_WRITE) & SelectionKey.OP_WRITE) == 0) {
            awaitingRoom++;
        }
    }

    /** Stops watching. Call it before the socket is closed. */
    public void forget(SelectionKey key) {
        if (key.isValid()) {
            stopAwaitingRoom(key);
        }
        carrying.remove((Watcher) key.attachment());
        key.cancel();
    }

    /** Returns whether each turn asks the kernel for events. */
    boolean carryEvents() {
        return !carrying.isEmpty();
    }

    /** Serves the sockets that carry events, or all of them. */
    boolean poll(boolean all) throws IOException {
        if (all || carrying.size() > 1 || awaitingRoom > 0) {
            selector.selectNow(note);
            return serveReady();
        }
        return !carrying.isEmpty() && carrying.get(0).readable();
    }

    /** Waits for a socket, a wake-up or the time, and leaves the serving to {@link #serveReady}. */
    void sleep(long nanos) throws IOException {
        selector.select(note, nanos == Long.MAX_VALUE ? 0 : TimeUnit.NANOSECONDS.toMillis(nanos));
    }

    boolean serveReady() {
        boolean worked = false;
        while (!ready.isEmpty()) {
            SelectionKey key = ready.remove(ready.size() - 1);
            if (!(key.attachment() instanceof Watcher watcher)) {
                if (key.isValid()) {
                    ((Runnable) key.attachment()).run();
                }
                continue;
            }
            if (key.isValid() && key.isWritable()) {
                stopAwaitingRoom(key);
                watcher.roomOnSocket();
                worked = true;
            }
            if (key.isValid() && key.isReadable()) {
                worked |= watcher.readable();
            }
        }
        return worked;
    }

    /** From any thread. */
    void wakeup() {
        selector.wakeup();
    }

    void close() throws IOException {
        selector.close();
    }

    private void note(SelectionKey key) {
        ready.add(key);
    }

    private void stopAwaitingRoom(SelectionKey key) {
        if ((key.interestOpsAnd(~SelectionKey.OP_WRITE) & SelectionKey.OP_WRITE) != 0) {
            awaitingRoom--;
        }
    }
}
