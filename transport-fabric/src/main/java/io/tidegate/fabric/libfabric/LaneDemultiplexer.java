package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.provider.LaneHost;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Leads each of a port's messages to its lane, and drops those of strangers and of lanes that have closed. Entries are
 * added and closed from any thread; all else belongs to the loop.
 */
final class LaneDemultiplexer implements ReceivePool.MessageHandler {
    private final String label;
    private final ReceivePool pool;

    /** The entries with held messages or a fault. */
    private final List<Entry> unsettled = new ArrayList<>();

    /** Copied on each change, under this object's lock. */
    private volatile @Nullable Entry[] entries = {};

    private final AtomicLong messages = new AtomicLong();

    LaneDemultiplexer(String label, ReceivePool pool) {
        this.label = label;
        this.pool = pool;
    }

    /** Starts to take messages for an assembler, and keeps them there until the entry starts. */
    synchronized Entry add(FrameAssembler assembler, long patience) {
        int free = Arrays.asList(entries).indexOf(null);
        var entry = new Entry(free < 0 ? entries.length : free, assembler, patience);
        set(entry.index, entry);
        return entry;
    }

    private synchronized void set(int index, @Nullable Entry entry) {
        @Nullable Entry[] changed = Arrays.copyOf(entries, Math.max(entries.length, index + 1));
        changed[index] = entry;
        entries = changed;
    }

    /** Counts all that has come to the port. From any thread. */
    long messages() {
        return messages.get();
    }

    /** Tells whether any lane has started and not yet closed. From any thread. */
    boolean anyStarted() {
        return Arrays.stream(entries).anyMatch(entry -> entry != null && entry.host != null);
    }

    @Override
    public void message(ByteBuffer buffer, int at, int length, long post) {
        messages.lazySet(messages.getPlain() + 1);
        if (length < MessageHeader.BYTES) {
            return;
        }
        @Nullable Entry[] known = entries;
        int index = MessageHeader.lane(buffer, at);
        Entry entry = index < known.length ? known[index] : null;
        if (entry != null) {
            entry.take(buffer, at, length, post);
        }
    }

    /** Delivers held messages whose turn has come, and reports faults. Tells whether any was delivered. */
    boolean settle() {
        boolean delivered = false;
        for (int i = unsettled.size() - 1; i >= 0; i--) {
            Entry entry = unsettled.get(i);
            delivered |= entry.settle();
            if (!entry.listed) {
                unsettled.remove(i);
            }
        }
        return delivered;
    }

    /** Ends every started lane. From any thread. */
    void failAll(String reason) {
        for (Entry entry : entries) {
            if (entry != null && entry.host != null) {
                entry.onFault.accept(reason);
            }
        }
    }

    /** One lane's entry in the table. */
    final class Entry {
        private final int index;
        private final FrameAssembler assembler;
        private final long patience;
        private volatile @Nullable LaneHost host;
        private Runnable onMessage = () -> {};
        private Consumer<String> onFault = reason -> {};
        private volatile boolean heard;
        private boolean listed;
        private long waitingSince;

        private Entry(int index, FrameAssembler assembler, long patience) {
            this.index = index;
            this.assembler = assembler;
            this.patience = patience;
        }

        int index() {
            return index;
        }

        long delivered() {
            return assembler.delivered();
        }

        /** Tells whether any message has come from the peer. From any thread. */
        boolean hasHeard() {
            return heard;
        }

        void start(LaneHost started, Runnable beforeEachMessage, Consumer<String> fault) {
            onFault = fault;
            host = started;
            onMessage = beforeEachMessage;
            assembler.start(started);
            list();
        }

        void close() {
            host = null;
            set(index, null);
        }

        private void take(ByteBuffer buffer, int at, int length, long post) {
            onMessage.run();
            long before = assembler.delivered();
            boolean genuine = assembler.accept(buffer, at, length, post);
            if (genuine && !heard) {
                heard = true;
            }
            if (genuine && host != null) {
                if (assembler.isHolding() || assembler.fault() != null) {
                    list();
                }
                if (listed && assembler.delivered() != before) {
                    waitingSince = System.nanoTime();
                }
            }
        }

        private void list() {
            if (!listed) {
                listed = true;
                waitingSince = System.nanoTime();
                unsettled.add(this);
            }
        }

        private boolean settle() {
            if (host == null) {
                listed = false;
                return false;
            }
            long before = assembler.delivered();
            assembler.release(pool.earliestOpenPost());
            // A receive that a stopped peer has half filled stays open for ever, and would hide a gap.
            boolean overdue = assembler.isHolding() && System.nanoTime() - waitingSince > patience;
            String fault = overdue ? assembler.gap() : assembler.fault();
            if (fault != null) {
                onFault.accept(label + ": " + fault);
            }
            listed = fault == null && assembler.isHolding();
            return assembler.delivered() != before;
        }
    }
}
