package io.tidegate.datagram.protocol;

import java.util.ArrayDeque;
import java.util.Iterator;

/**
 * The packets in flight, and which of them are lost: those that a later one has overtaken by too much (RFC 9002). Its session's owner
 * guards it.
 */
final class SentPackets {
    /** Until packets are seen to overtake each other, so many that do so are proof of a loss. */
    private static final int OVERTAKERS = 3;

    private static final int LOSSES_REMEMBERED = 32;
    private static final long LONGEST_TIMEOUT = 1_000_000_000;

    final RoundTrip trip = new RoundTrip();
    final CongestionWindow window;
    long bytesInFlight;

    private final OutgoingStream stream;
    private final ArrayDeque<Sent> inFlight = new ArrayDeque<>();
    private final ArrayDeque<Long> givenUp = new ArrayDeque<>();
    private long largestAcknowledged = -1;
    private long reordering;
    private long lossAt = Long.MAX_VALUE;
    private int timeouts;

    private record Sent(long number, long offset, int length, boolean asks, long at) {}

    SentPackets(OutgoingStream stream, int packet, int peersBuffer) {
        this.stream = stream;
        window = new CongestionWindow(packet, peersBuffer, trip);
    }

    void add(long number, long offset, int length, boolean asks, long now) {
        inFlight.add(new Sent(number, offset, length, asks, now));
        bytesInFlight += length;
        window.sent(length, bytesInFlight, now);
    }

    void acknowledged(Parts.Acknowledgement ack, long now) {
        if (!givenUp.isEmpty() && givenUp.removeIf(ack::has)) {
            reordering = Math.min(2 * trip.smoothed, Math.max(2 * reordering, trip.smoothed / 4));
        }
        for (Iterator<Sent> packets = inFlight.iterator(); packets.hasNext(); ) {
            Sent sent = packets.next();
            if (sent.number > ack.largest()) {
                break;
            } else if (ack.has(sent.number) || (sent.length > 0 && sent.offset + sent.length <= ack.offset())) {
                packets.remove();
                bytesInFlight -= sent.length;
                if (sent.number == ack.largest()) {
                    trip.sample(now - sent.at, 1000L * Math.max(0, ack.delayMicros()));
                }
                window.acknowledged(sent.length, sent.at, now);
                timeouts = 0;
            }
        }
        largestAcknowledged = Math.max(largestAcknowledged, ack.largest());
        findLosses(now);
    }

    /** Returns when {@link #timeOut} has something to do. */
    long dueAt() {
        if (lossAt != Long.MAX_VALUE || inFlight.isEmpty()) {
            return lossAt;
        }
        Sent last = inFlight.getLast();
        long timeout = trip.timeout(last.asks);
        return last.at + Math.max(timeout, Math.min(timeout << Math.min(timeouts, 16), LONGEST_TIMEOUT));
    }

    /** Returns whether to ask the peer what it has. Silence alone is no loss: the peer may only be kept from running. */
    boolean timeOut(long now) {
        if (now < dueAt()) {
            return false;
        } else if (lossAt != Long.MAX_VALUE) {
            findLosses(now);
            return false;
        }
        timeouts++;
        return true;
    }

    private void findLosses(long now) {
        long patience = Math.max(trip.smoothed, trip.latest) * 9 / 8 + reordering;
        lossAt = Long.MAX_VALUE;
        for (Sent sent = inFlight.peek(); sent != null && sent.number < largestAcknowledged; sent = inFlight.peek()) {
            if (now < sent.at + patience && (reordering > 0 || largestAcknowledged - sent.number < OVERTAKERS)) {
                lossAt = sent.at + patience;
                return;
            }
            inFlight.remove();
            bytesInFlight -= sent.length;
            if (sent.length > 0) {
                stream.sendAgain(sent.offset, sent.offset + sent.length);
                window.lost(sent.at, now);
                givenUp.add(sent.number);
            }
            if (givenUp.size() > LOSSES_REMEMBERED) {
                givenUp.remove();
            }
        }
    }
}
