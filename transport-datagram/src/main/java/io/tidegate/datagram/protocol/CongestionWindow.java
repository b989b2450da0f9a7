package io.tidegate.datagram.protocol;

/** How many bytes may be in flight, and how soon: CUBIC (RFC 9438), with pacing. Its session's owner guards it. */
final class CongestionWindow {
    /** CUBIC keeps 0.7. But a TCP sender also limits what it queues in its own host, which this cannot see. */
    private static final double KEPT_AT_LOSS = 0.6;

    private static final double CUBIC = 0.4;
    /** The least growth for each round trip, in packets. */
    private static final double RENO_GROWTH = 0.5;
    /** What 10 Gbit/s keeps on the wire is not in the peer's socket. */
    private static final double BYTES_PER_NANO = 1.25;

    private static final int FIRST_PACKETS = 10;
    private static final int FEWEST_PACKETS = 4;

    private final int packet;
    private final int peersBuffer;
    private final RoundTrip trip;
    private double bytes;
    private double renoBytes;
    private double bytesAtLoss;
    private long reducedAt = -1;
    private long filledAt = -1;
    private long pacedUntil;

    CongestionWindow(int packet, int peersBuffer, RoundTrip trip) {
        this.packet = packet;
        this.peersBuffer = peersBuffer;
        this.trip = trip;
        bytes = (double) FIRST_PACKETS * packet;
    }

    long bytes() {
        return (long) Math.min(bytes, ceiling());
    }

    /** Returns when the next packet may go. A tick's worth goes at once, as no timer is finer. */
    long nextSendAt() {
        return pacedUntil - RoundTrip.TICK;
    }

    void sent(int length, long inFlight, long now) {
        double haste = !trip.known ? Double.POSITIVE_INFINITY : reducedAt < 0 ? 2 : 1.25;
        pacedUntil = Math.max(pacedUntil, now) + (long) (length * (trip.smoothed / (haste * bytes())));
        filledAt = 2 * inFlight >= bytes() ? now : filledAt;
    }

    /** A window that the sender does not fill says nothing of the path, and so does not grow. */
    void acknowledged(int length, long sentAt, long now) {
        if (sentAt <= reducedAt || filledAt < sentAt) {
            return;
        } else if (reducedAt < 0) {
            bytes = Math.min(bytes + length, ceiling());
            return;
        }
        double sinceLevel =
                (now - reducedAt + trip.smoothed) / 1e9 - Math.cbrt(bytesAtLoss / packet * (1 - KEPT_AT_LOSS) / CUBIC);
        double target = Math.min(1.5 * bytes, bytesAtLoss + CUBIC * packet * Math.pow(sinceLevel, 3));
        renoBytes += RENO_GROWTH * packet * length / bytes;
        bytes = Math.min(ceiling(), Math.max(renoBytes, bytes + Math.max(0, target - bytes) * length / bytes));
    }

    /** The losses of one round trip count once. */
    void lost(long sentAt, long now) {
        if (sentAt > reducedAt) {
            reducedAt = now;
            bytesAtLoss = (double) bytes();
            bytes = Math.max(bytesAtLoss * KEPT_AT_LOSS, (double) FEWEST_PACKETS * packet);
            renoBytes = bytes;
        }
    }

    private double ceiling() {
        return Math.min(Session.SPAN, Math.max(2.0 * packet, peersBuffer + trip.least * BYTES_PER_NANO));
    }
}
