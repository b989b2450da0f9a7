package io.tidegate.fabric.ofi;

import io.tidegate.fabric.provider.LaneHost;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Leads each of a port's messages to its lane, and drops those of strangers and of lanes that have closed. Lines are
 * added and closed from any thread; all else belongs to the loop.
 */
final class Switchboard implements ReceivePool.Reader {
    private final String label;
    private final ReceivePool pool;

    /** The lines with held messages or a fault. */
    private final List<Line> unsettled = new ArrayList<>();

    /** Copied on each change, under this object's lock. */
    private volatile @Nullable Line[] lines = {};

    Switchboard(String label, ReceivePool pool) {
        this.label = label;
        this.pool = pool;
    }

    /** Starts to take messages for an inbox, and keeps them there until the line starts. */
    synchronized Line add(Inbox inbox, long patience) {
        int free = Arrays.asList(lines).indexOf(null);
        var line = new Line(free < 0 ? lines.length : free, inbox, patience);
        set(line.index, line);
        return line;
    }

    private synchronized void set(int index, @Nullable Line line) {
        @Nullable Line[] changed = Arrays.copyOf(lines, Math.max(lines.length, index + 1));
        changed[index] = line;
        lines = changed;
    }

    @Override
    public void message(ByteBuffer buffer, int at, int length, long post) {
        if (length < Envelope.BYTES) {
            return;
        }
        @Nullable Line[] known = lines;
        int index = Envelope.lane(buffer, at);
        Line line = index < known.length ? known[index] : null;
        if (line != null) {
            line.take(buffer, at, length, post);
        }
    }

    /** Delivers held messages whose turn has come, and reports faults. Tells whether any was delivered. */
    boolean settle() {
        boolean delivered = false;
        for (int i = unsettled.size() - 1; i >= 0; i--) {
            Line line = unsettled.get(i);
            delivered |= line.settle();
            if (!line.listed) {
                unsettled.remove(i);
            }
        }
        return delivered;
    }

    /** Ends every started lane. From any thread. */
    void failAll(String reason) {
        for (Line line : lines) {
            if (line != null && line.host != null) {
                line.onFault.accept(reason);
            }
        }
    }

    /** One lane's place on the switchboard. */
    final class Line {
        private final int index;
        private final Inbox inbox;
        private final long patience;
        private volatile @Nullable LaneHost host;
        private Runnable onMessage = () -> {};
        private Consumer<String> onFault = reason -> {};
        private volatile boolean heard;
        private boolean listed;
        private long waitingSince;

        private Line(int index, Inbox inbox, long patience) {
            this.index = index;
            this.inbox = inbox;
            this.patience = patience;
        }

        int index() {
            return index;
        }

        long delivered() {
            return inbox.delivered();
        }

        /** Tells whether any message has come from the peer. From any thread. */
        boolean hasHeard() {
            return heard;
        }

        void start(LaneHost started, Runnable beforeEachMessage, Consumer<String> fault) {
            onFault = fault;
            host = started;
            onMessage = beforeEachMessage;
            inbox.start(started);
            list();
        }

        void close() {
            host = null;
            set(index, null);
        }

        private void take(ByteBuffer buffer, int at, int length, long post) {
            onMessage.run();
            long before = inbox.delivered();
            boolean genuine = inbox.accept(buffer, at, length, post);
            if (genuine && !heard) {
                heard = true;
            }
            if (genuine && host != null) {
                if (inbox.isHolding() || inbox.fault() != null) {
                    list();
                }
                if (listed && inbox.delivered() != before) {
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
            long before = inbox.delivered();
            inbox.release(pool.earliestOpenPost());
            // A receive that a stopped peer has half filled stays open for ever, and would hide a gap.
            boolean overdue = inbox.isHolding() && System.nanoTime() - waitingSince > patience;
            String fault = overdue ? inbox.gap() : inbox.fault();
            if (fault != null) {
                onFault.accept(label + ": " + fault);
            }
            listed = fault == null && inbox.isHolding();
            return inbox.delivered() != before;
        }
    }
}
