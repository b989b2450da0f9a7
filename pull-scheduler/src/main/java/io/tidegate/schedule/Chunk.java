package io.tidegate.schedule;

/**
 * Leave to pull part of a transfer now. Pass it to {@link PullScheduler#finished} exactly once, however the read ends.
 * Its public methods may be called from any thread.
 *
 * @param <T> the type of the caller's handle
 */
public final class Chunk<T> {
    /** A length comes from a peer, so sums of lengths could overflow. Beyond this size the excess is not counted. */
    private static final long LARGEST_LOAD = 1L << 40;

    final RateMeter.Mark peerMark;
    final RateMeter.Mark linkMark;

    /** Guarded by whatever guards the scheduler. */
    boolean finished;

    /** When it was admitted, on the scheduler's monotonic clock, and whether it had the link to itself. Guarded likewise. */
    long admittedAt;

    boolean alone;

    /** Whether {@code pull.yield} limited its length, or nearly all in flight. Guarded likewise. */
    boolean limited;

    private final Transfer<T> transfer;
    private final long offset;
    private final long length;
    private final long startedAt;

    Chunk(Transfer<T> transfer, long length, long startedAt, RateMeter.Mark peerMark, RateMeter.Mark linkMark) {
        this.transfer = transfer;
        this.offset = transfer.take(length);
        this.length = length;
        this.startedAt = startedAt;
        this.peerMark = peerMark;
        this.linkMark = linkMark;
    }

    /** Returns the transfer that this is part of. */
    public Transfer<T> transfer() {
        return transfer;
    }

    /** Returns where the chunk starts in its transfer. */
    public long offset() {
        return offset;
    }

    /** Returns the number of bytes, which is at least 1. */
    public long length() {
        return length;
    }

    /** Returns when the chunk was admitted, in wall-clock nanoseconds since the epoch. */
    public long startedAt() {
        return startedAt;
    }

    /** Returns what the chunk adds to a count of bytes in flight. */
    long load() {
        return Math.min(length, LARGEST_LOAD);
    }
}
