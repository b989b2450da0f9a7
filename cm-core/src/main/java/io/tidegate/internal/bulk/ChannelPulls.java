package io.tidegate.internal.bulk;

import io.tidegate.internal.wire.IncomingBody;
import io.tidegate.internal.wire.PullQueue;
import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicLong;

/** One channel's incoming bodies, and the memory that they hold. It belongs to the loop, but for {@link #hold}. */
final class ChannelPulls implements PullQueue {
    final ConnectionTransfers connection;
    final String stream;
    final boolean inPlace;
    final ConsumerRate rate = new ConsumerRate();

    /** The bodies that have no memory yet, in order. */
    final ArrayDeque<IncomingPull.Wanted> unreserved = new ArrayDeque<>();

    /** The memory of bodies that the consumer has not finished with: this channel's, and its whole subscription's. */
    final AtomicLong held = new AtomicLong();

    final AtomicLong heldBySubscription;

    /** The bodies that have memory and have not arrived yet. */
    int underWay;

    long bytesUnderWay;

    ChannelPulls(ConnectionTransfers connection, String stream, AtomicLong heldBySubscription, boolean inPlace) {
        this.inPlace = inPlace;
        this.connection = connection;
        this.stream = stream;
        this.heldBySubscription = heldBySubscription;
    }

    @Override
    public void add(IncomingBody body, long sequence, long[] partLengths, Runnable onEnded) {
        assert connection.shared.loop().inLoop();
        body.checkParts(partLengths);
        var subject = new PullTrace.Subject(connection.host.peer().name(), stream, sequence, PullTrace.now());
        var pull = (IncomingPull) body;
        pull.want(new IncomingPull.Wanted(pull, this, partLengths, subject, onEnded));
    }

    void hold(long bytes) {
        held.addAndGet(bytes);
        heldBySubscription.addAndGet(bytes);
    }

    long nextLength() {
        return unreserved.element().pull().length();
    }
}
