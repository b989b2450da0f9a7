package io.tidegate.internal.subscribe;

import io.tidegate.internal.connection.Session;
import io.tidegate.internal.wire.EventFrame;
import io.tidegate.internal.wire.FrameQueue;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.ProtocolException;
import io.tidegate.internal.wire.WireFormat;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Pull;
import io.tidegate.spi.PullSource;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/**
 * The receiving end of a channel. It belongs to the loop, which appends to its queue; the subscription's consumer
 * reads that through the channel's {@link Cursor}.
 */
final class InChannel {
    /** In the queue alone: the connection ended here. */
    static final int LOST = FrameType.GOODBYE;

    final int id;
    final String stream;
    final Session session;
    final Request request;
    final Subscriber<?> subscriber;
    final Receipts receipts;
    final Cursor cursor;

    /** Whether the publisher sends again, after a redial, what was not handled. */
    final boolean resends;

    /** Large events that have no memory yet, in order. */
    final ArrayDeque<Arrival> unreserved = new ArrayDeque<>();

    /** The memory of large events that the consumer has not finished with. */
    final AtomicLong held = new AtomicLong();

    /** The large events that have memory and have not arrived yet. */
    int underWay;

    long bytesUnderWay;
    boolean owesAck;

    /** Whether events were queued that the consumer has not been told of. */
    boolean owesWake;

    private final Shared shared;
    private final FrameQueue queue;
    private final Queue<Arrival> arrivals = new ConcurrentLinkedQueue<>();
    private final Set<Arrival> pulling = new LinkedHashSet<>();
    private final int frameLimit;
    private final long creditLimit;
    private long creditUsed;
    private long events;
    private long gap;
    private boolean endSeen;
    private int endFlags;
    private boolean pullLost;
    private boolean retired;

    InChannel(int id, Session session, Request request, Messages.Open open, WireFormat.Received formats) {
        this.id = id;
        this.stream = open.stream();
        this.session = session;
        this.request = request;
        this.subscriber = request.subscriber;
        this.shared = subscriber.shared;
        this.queue = new FrameQueue(shared.pages());
        this.receipts = new Receipts(
                session.outlet(), id, open, !subscriber.wishes.group().isEmpty());
        this.resends = open.resends();
        this.cursor = new Cursor(
                this, subscriber.trails.begin(request, session, open), queue, arrivals, formats, subscriber.type);
        cursor.trail.channel = this;
        this.frameLimit = Frames.longest(session.piggybackLimit());
        this.creditLimit = open.window() + frameLimit + EventFrame.PULL_CHARGE;
    }

    /** Takes a run of this channel's EVENT frames, the first with this header, and returns the index after it. */
    int events(ByteBuffer frames, int from, int to, long first) {
        checkRunning();
        markGap();
        // A channel that waits for a pull is not listed, yet its later events must queue behind that.
        boolean direct = subscriber.isInline() && !cursor.listed && arrivals.isEmpty() && cursor.trail.isRunning();
        int at = from;
        long header = first;
        do {
            int length = Frames.length(header);
            if (length < EventFrame.FIXED || length > frameLimit) {
                throw new ProtocolException("an event's frame claims " + length + " bytes");
            }
            long like = header;
            int room = Frames.padded(length);
            // Events are mostly alike, and then neither their checks nor their places wait for their headers.
            do {
                events++;
                if (direct) {
                    subscriber.deliverInline(cursor, frames, at, like);
                }
                at += room;
                header = to - at >= Frames.HEADER ? frames.getLong(at) : 0;
            } while (header == like && room <= to - at);
        } while (EventFrame.continuesRun(first, header) && Frames.padded(Frames.length(header)) <= to - at);
        charge(at - from);
        if (!direct && !retired) {
            queue.append(frames, from, at - from);
            owesWake = true;
            if (subscriber.isInline()) {
                wake(); // or its next events would pass these
            }
        }
        return at;
    }

    void wake() {
        owesWake = false;
        if (!retired) {
            subscriber.ready(cursor);
        }
    }

    Pull announce(ByteBuffer head, int at, long header, long length, PullSource source) {
        checkRunning();
        if (pulling.size() >= EventFrame.OPEN_PULLS_LIMIT) {
            throw new ProtocolException("it announced more than " + pulling.size() + " events at once on one channel");
        }
        ByteBuffer frame = ByteBuffer.allocate(Frames.padded(Frames.length(header)))
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(0, head, at, Frames.length(header))
                .putLong(0, header);
        long[] parts = EventFrame.partLengths(frame, 0, Frames.length(header));
        if (length <= 0 || LongStream.of(parts).sum() != length) {
            throw new ProtocolException("the parts of an announced event do not add up to its " + length + " bytes");
        }
        events++;
        charge(EventFrame.cost(header));
        var arrival = new Arrival(this, EventFrame.sequence(frame, 0), parts, length, source);
        pulling.add(arrival);
        shared.pulls().announced(session, length);
        markGap();
        arrivals.add(arrival);
        queue.append(frame, 0, frame.capacity());
        shared.reservations().request(arrival);
        return arrival;
    }

    void pullEnded(Arrival arrival) {
        pulling.remove(arrival);
        pullLost |= arrival.lost;
        cursor.trail.complete &= !pullLost;
        unreserved.remove(arrival);
        shared.pulls().ended(session, arrival.length, arrival.failure != null);
        confirmEnd();
        if (retired) {
            ((PeerPublishers) session.inbound()).release(this);
        } else {
            shared.loop().expectMore();
            shared.acks().watch(this);
            subscriber.ready(cursor);
        }
    }

    void ask(long sequence) {
        receipts.ask(sequence);
        shared.acks().watch(this);
    }

    /** Notes events that were dropped. They are queued with the next event or the end, as those are bounded. */
    void gap(long count) {
        checkRunning();
        if (count <= 0 || count > Long.MAX_VALUE / 2 - gap) {
            throw new ProtocolException("it claims to have dropped " + count + " events");
        }
        gap += count;
    }

    void end(int flags) {
        checkRunning();
        endSeen = true;
        endFlags = flags;
        if (isComplete()) {
            cursor.trail.complete = true;
        }
        if (isFinal()) {
            request.ending(this);
        }
        confirmEnd();
        mark(FrameType.END, flags, gap);
    }

    /** Returns whether the stream's true end has come, and nothing before it was cut off. */
    boolean isComplete() {
        return endSeen && (endFlags & FrameType.LEFT) == 0 && !pullLost;
    }

    /** Returns whether it has ended in a way that calls for no other channel in its place. A lost pull hides the end. */
    boolean isFinal() {
        return isComplete() || ((endFlags & FrameType.OVERFLOWED) != 0 && !pullLost);
    }

    void lost(String reason) {
        cursor.lossReason = reason;
        List.copyOf(pulling).forEach(arrival -> arrival.lose(reason));
        if (!endSeen) {
            mark(LOST, 0, 0);
        }
    }

    /** The consumer is done with this channel, or its subscription is closed: frees what it will never take. */
    void retire() {
        if (retired) {
            return;
        }
        retired = true;
        receipts.close(Messages.Cause.OTHER, "");
        List.copyOf(pulling).forEach(arrival -> arrival.abort("the subscription is closed"));
        arrivals.forEach(Arrival::discard);
        subscriber.retired(this);
        subscriber.trails.end(this);
        request.channelRetired(this);
        ((PeerPublishers) session.inbound()).release(this);
    }

    /** Returns whether both ends have said their last word, so that the id may be used again. */
    boolean isOver() {
        return endSeen && receipts.isClosed();
    }

    long received() {
        return events;
    }

    boolean isPulling() {
        return !pulling.isEmpty();
    }

    boolean isAcknowledged() {
        return receipts.covers(events);
    }

    private void markGap() {
        if (gap > 0) {
            mark(FrameType.GAP, 0, gap);
            gap = 0;
        }
    }

    private void mark(int type, int flags, long number) {
        if (!retired) {
            queue.append(type, flags, number);
            subscriber.ready(cursor);
        }
    }

    private void confirmEnd() {
        if (endSeen && pulling.isEmpty() && session.isOpen()) {
            receipts.signal(FrameType.RECEIVED);
        }
    }

    private void charge(int cost) {
        creditUsed += cost;
        if (creditUsed - receipts.creditSent() > creditLimit) {
            throw new ProtocolException("it sent more of stream " + stream + " than it had credit for");
        }
        if (!owesAck) {
            shared.acks().watch(this);
        }
    }

    private void checkRunning() {
        if (endSeen) {
            throw new ProtocolException("it went on after the end of stream " + stream);
        }
    }
}
