package io.tidegate.internal.bulk;

import io.tidegate.internal.loop.Job;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.IncomingBody;
import io.tidegate.internal.wire.ProtocolException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The bodies that this end has left at one peer, and the ranges that it asks of them. It belongs to the loop, but for {@link #add}. */
final class AskedSelections {
    private final ConnectionTransfers connection;
    private final Map<Long, UnpulledBody> bodies = new LinkedHashMap<>();
    private final Queue<Selection> waiting = new ConcurrentLinkedQueue<>();
    private final Map<Long, Selection> asked = new LinkedHashMap<>();
    private final Job ask = new Job(this::ask);
    private long lastNumber;
    private volatile boolean closed;

    AskedSelections(ConnectionTransfers connection) {
        this.connection = connection;
    }

    IncomingBody leave(IncomingPull offer, IncomingBody.Demand demand) {
        var body = new UnpulledBody(offer, demand, this);
        bodies.put(offer.id, body);
        body.start();
        return body;
    }

    /** From any thread. Once the connection has ended there may be no loop to tell. */
    void add(Selection selection) {
        waiting.add(selection);
        if (closed) {
            loseWaiting();
        } else {
            connection.shared.loop().schedule(ask);
        }
    }

    void offered(long number, IncomingPull answer) {
        Selection selection = find(number);
        selection.offered(answer, () -> over(number, selection));
    }

    void denied(long number, boolean noMemory) {
        Selection selection = find(number);
        if (noMemory) {
            selection.failed("the publisher has no memory to pack them in");
        } else {
            selection.withdrawn();
        }
        over(number, selection);
    }

    /** Takes a CANCEL, if it is for one of these bodies. */
    void cancelled(long id) {
        UnpulledBody body = bodies.get(id);
        if (body != null) {
            body.withdraw();
        }
    }

    void forget(UnpulledBody body) {
        bodies.remove(body.offer.id);
    }

    /** The link has closed, and the selections that were being pulled have ended. */
    void closed() {
        closed = true;
        asked.values().forEach(Selection::lost);
        asked.clear();
        loseWaiting();
        List.copyOf(bodies.values()).forEach(UnpulledBody::linkClosed);
    }

    private void ask() {
        assert connection.shared.loop().inLoop();
        while (!closed && asked.size() < SelectFrame.OPEN_LIMIT && !waiting.isEmpty()) {
            Selection next = waiting.remove();
            if (next.whole.isWithdrawn() || next.isClosed()) {
                next.withdrawn();
            } else {
                asked.put(++lastNumber, next);
                next.whole.asked++;
                var frame = new SelectFrame(next.whole.offer.id, lastNumber, next.ranges);
                connection.host.writer().sendNumbers(FrameType.SELECT, 0, frame.encode());
            }
        }
    }

    private void over(long number, Selection selection) {
        asked.remove(number);
        selection.whole.asked--;
        selection.whole.endIfIdle();
        ask();
    }

    private void loseWaiting() {
        for (Selection selection = waiting.poll(); selection != null; selection = waiting.poll()) {
            selection.lost();
        }
    }

    private Selection find(long number) {
        Selection selection = asked.get(number);
        if (selection == null || selection.isOffered()) {
            throw new ProtocolException("it answered selection " + number + ", which is not open");
        }
        return selection;
    }
}
