package io.tidegate.schedule;

/**
 * A run of bytes to pull from one peer. Guarded by whatever guards its {@link PullScheduler}.
 *
 * @param <T> the type of the caller's handle
 */
public final class Transfer<T> {
    final PeerQueue<T> peer;
    final int depth;
    final long serial;
    boolean abandoned;

    /** When the gate is to be asked about it again, while it is set aside. */
    long askAt;

    private final T handle;
    private final long length;
    private final long preferredChunk;
    private long admitted;
    private int inFlight;

    Transfer(T handle, PeerQueue<T> peer, long serial, long length, long preferredChunk, int depth) {
        this.handle = handle;
        this.peer = peer;
        this.serial = serial;
        this.length = length;
        this.preferredChunk = preferredChunk;
        this.depth = depth;
    }

    /** Returns the handle that the transfer was added with. */
    public T handle() {
        return handle;
    }

    /** Tells whether every byte has been in a chunk that finished. */
    public boolean isDone() {
        return isAllAdmitted() && inFlight == 0;
    }

    /** Returns how many of its chunks have been admitted and have not finished. */
    public int inFlight() {
        return inFlight;
    }

    boolean isAllAdmitted() {
        return admitted == length;
    }

    /** Returns the length of the next chunk if the schedule has no objection. */
    long wanted() {
        return Math.min(preferredChunk, length - admitted);
    }

    /** Takes the next bytes for a chunk, and returns their offset. */
    long take(long bytes) {
        long offset = admitted;
        admitted += bytes;
        inFlight++;
        return offset;
    }

    void chunkFinished() {
        inFlight--;
    }
}
