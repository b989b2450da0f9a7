package io.tidegate.datagram.protocol;

import java.nio.ByteBuffer;

/** The numbers of the packets that have come lately, and when to say so. Its session's owner guards it. */
final class ReceivedPackets {
    private static final int MOST_UNANSWERED = 16;

    private long largest = -1;
    private long largestAt;
    private long low;
    private long high;
    private int unanswered;
    private long dueAt = Long.MAX_VALUE;

    /** Returns whether a packet has come before, or is too old to tell. */
    boolean isRepeat(long number) {
        return number <= largest - Parts.Acknowledgement.PACKETS
                || describe(0, largestAt).has(number);
    }

    void add(long number, long now) {
        long step = number - largest;
        if (step > 0) {
            high = step >= 2 * Long.SIZE
                    ? 0
                    : step >= Long.SIZE ? low << (step - Long.SIZE) : high << step | low >>> (Long.SIZE - step);
            low = (step >= Long.SIZE ? 0 : low << step) | 1;
            largest = number;
            largestAt = now;
        } else if (-step < Long.SIZE) {
            low |= 1L << -step;
        } else if (-step < 2 * Long.SIZE) {
            high |= 1L << (-step - Long.SIZE);
        }
    }

    /** Something has come that the peer waits to hear of. */
    void owe(boolean atOnce, long now) {
        dueAt = Math.min(dueAt, atOnce || ++unanswered >= MOST_UNANSWERED ? now : now + RoundTrip.TICK);
    }

    long dueAt() {
        return dueAt;
    }

    /** Puts an acknowledgement if one is owed, and returns whether it was. */
    boolean answer(ByteBuffer out, long wholeUpTo, long now) {
        boolean owed = dueAt != Long.MAX_VALUE;
        if (owed && largest >= 0) {
            Parts.putAck(out, describe(wholeUpTo, now));
        }
        unanswered = 0;
        dueAt = Long.MAX_VALUE;
        return owed;
    }

    private Parts.Acknowledgement describe(long wholeUpTo, long now) {
        return new Parts.Acknowledgement(
                largest, low, high, (int) Math.min((now - largestAt) / 1000, Integer.MAX_VALUE), wholeUpTo);
    }
}
