package io.tidegate.schedule;

import java.util.Map;
import java.util.TreeMap;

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
    boolean isAside;

    /** When the gate is to be asked about it again, while it is set aside. */
    long askAt;

    private final T handle;
    private final long length;
    private final long preferredChunk;
    private long admitted;
    /** Ranges that were admitted and did not arrive, each as its offset and its end. They go first. */
    private final TreeMap<Long, Long> givenBack = new TreeMap<>();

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

    /** Tells whether the one chunk that is in flight is all that it lacks. */
    public boolean isLastInFlight() {
        return isAllAdmitted() && inFlight == 1;
    }

    boolean isAllAdmitted() {
        return admitted == length && givenBack.isEmpty();
    }

    void giveBack(long from, long to) {
        givenBack.put(from, to);
    }

    /** Returns the length of the next chunk if the schedule has no objection. */
    long wanted() {
        Map.Entry<Long, Long> again = givenBack.firstEntry();
        return Math.min(preferredChunk, again == null ? length - admitted : again.getValue() - again.getKey());
    }

    /** Takes the next bytes for a chunk, and returns their offset. */
    long take(long bytes) {
        inFlight++;
        Map.Entry<Long, Long> again = givenBack.pollFirstEntry();
        if (again == null) {
            admitted += bytes;
            return admitted - bytes;
        } else if (again.getKey() + bytes < again.getValue()) {
            givenBack.put(again.getKey() + bytes, again.getValue());
        }
        return again.getKey();
    }

    void chunkFinished() {
        inFlight--;
    }
}
