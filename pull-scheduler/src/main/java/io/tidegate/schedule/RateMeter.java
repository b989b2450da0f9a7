package io.tidegate.schedule;

/**
 * Estimates the rate of a peer or a link. Guarded by the scheduler's caller.
 *
 * <p>Each chunk gives one sample: all the bytes that arrived while it was in flight, over that time. So chunks may
 * overlap or finish in batches, and time with nothing in flight is never counted.
 */
final class RateMeter {
    /** The meter's reading when a chunk started. */
    record Mark(long bytes, long nanos) {}

    private static final long MEMORY_NANOS = 20_000_000;

    /** A small sample says little about a large read, so trust grows by at most this factor at a time. */
    private static final int GROWTH = 8;

    private final long firstTrust;
    private double trusted;
    private double bytesPerNano;

    /** The shortest sample so far, which is about what a read costs however small it is. */
    private long roundTrip;

    private long weightNanos;
    private long arrivedBytes;
    private long lastArrival;
    private long onTheWire;

    /** @param firstTrust the bytes allowed in flight before anything is measured */
    RateMeter(long firstTrust) {
        this.firstTrust = firstTrust;
        this.trusted = (double) firstTrust;
    }

    Mark start(long now, boolean idle) {
        if (idle) {
            lastArrival = now;
            onTheWire = 0;
        }
        // Bytes in flight have been moving since the last arrival, so a sample that counts them must start there.
        return new Mark(arrivedBytes, lastArrival);
    }

    void finish(Mark mark, long bytes, long now) {
        arrivedBytes += bytes;
        lastArrival = now;
        double sampleBytes = (double) (arrivedBytes - mark.bytes());
        long nanos = Math.max(1, now - mark.nanos());
        roundTrip = isKnown() ? Math.min(roundTrip, nanos) : nanos;
        // A sample that is mostly round trip understates the rate. Believing it would shrink the next chunk, whose
        // sample would be lower still.
        if (nanos < 2 * roundTrip && sampleBytes < bytesPerNano * nanos) {
            return;
        }
        // A long sample stands alone, and the next replaces it: a peer that paused once is not thought slow for long.
        boolean alone = nanos > MEMORY_NANOS;
        long weight = alone ? 0 : weightNanos;
        bytesPerNano = (bytesPerNano * weight + sampleBytes) / (weight + nanos);
        weightNanos = alone ? 0 : Math.min(MEMORY_NANOS, weight + nanos);
        trusted = Math.max(alone ? (double) firstTrust : trusted, GROWTH * sampleBytes);
    }

    /** Notes what is still in flight as a chunk ends. A round trip's worth of that is on its way, and in no queue. */
    void flowsOn(long inFlight) {
        onTheWire = Math.min(inFlight, bytesPerRoundTrip());
    }

    /** Returns how many of the bytes in flight a chunk that starts now would have to wait for. */
    long queued(long inFlight) {
        return Math.max(0, inFlight - onTheWire);
    }

    long bytesPerRoundTrip() {
        return (long) (bytesPerNano * roundTrip);
    }

    long roundTrip() {
        return roundTrip;
    }

    boolean isKnown() {
        return bytesPerNano > 0;
    }

    /** Returns how many bytes can be relied on to arrive in one of so many equal parts of the time left. */
    long bytesIn(long nanosLeft, int parts) {
        long nanos = Math.max(0, nanosLeft - roundTrip) / parts;
        return (long) (isKnown() ? Math.min(trusted, bytesPerNano * nanos) : trusted);
    }

    /** Returns how long these bytes should take, or 0 if the rate is unknown. */
    long nanosFor(long bytes) {
        return isKnown() ? Math.max(roundTrip, (long) (bytes / bytesPerNano)) : 0;
    }
}
