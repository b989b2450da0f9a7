package io.tidegate.fabric.ring;

import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.spi.Frames;
import java.io.IOException;
import java.nio.ByteBuffer;

/** The reading end of a ring. It belongs to the loop. */
public final class RingReader {
    /** A run ends at the first frame beyond this, so that other links get their turn and the writer its room. */
    private static final int RUN = 32 * 1024;

    private static final int CACHE_LINE = 64;

    /** A long frame holds a batch of events, and counts as one frame for each of these. */
    private static final int FRAME_WEIGHT = 1024;

    private final Ring ring;
    private final int capacity;
    private final ByteBuffer frames;
    private final WakePosition alarm;
    private final WakePosition writerAlarm;
    private final LaneHost host;
    private long lap;
    private int index;
    private int framesAtEnd;

    @SuppressWarnings("unused") // storing it keeps the compiler from dropping the load
    private byte fetched;

    /** Takes the reading end of a new ring. The host gets its frames, and wakes its writer. */
    public RingReader(Ring ring, LaneHost host) {
        this.ring = ring;
        this.host = host;
        capacity = ring.capacity();
        frames = ring.frames();
        alarm = ring.readerAlarm();
        writerAlarm = ring.writerAlarm();
    }

    /** Hands on one run of frames, and returns whether anything had arrived. */
    public boolean poll() throws IOException {
        long header = headerAt(index);
        if (header == 0) {
            return false;
        }
        if (header == Ring.WRAP && index > 0) {
            lap += capacity;
            index = 0;
            framesAtEnd = 0;
        } else {
            int from = index;
            // Asks for the frame's next cache line now, so that the two lines are fetched in parallel.
            fetched = frames.get(Math.min(from + CACHE_LINE, capacity - 1));
            int to = endOfRun(from, header);
            index = to;
            host.receive(frames, from, to);
        }
        ring.publishReadPosition(lap + index);
        if (writerAlarm.goesOff(lap + index)) {
            host.ringDoorbell();
        }
        return true;
    }

    /** Returns the weight in frames of the last run if none followed it, and otherwise 0. */
    public int framesAtEnd() {
        return framesAtEnd;
    }

    /** Hands on all that had arrived when it was called, and returns whether there was any. */
    public boolean drain() throws IOException {
        long start = lap + index;
        boolean more = true;
        while (more && lap + index - start < capacity) {
            more = poll();
        }
        return lap + index != start;
    }

    /** Asks the writer for its doorbell, and returns whether the loop may sleep. */
    public boolean prepareToSleep() {
        alarm.set(lap + index + 1);
        return headerAt(index) == 0;
    }

    /** Withdraws the wish for a doorbell. */
    public void awake() {
        alarm.clear();
    }

    private int endOfRun(int from, long first) throws IOException {
        int at = from;
        long header = first;
        int end = from + RUN;
        int count = 0;
        do {
            int length = Frames.length(header);
            int next = at + Frames.padded(length);
            if (length < Frames.HEADER || next > capacity - Frames.HEADER) {
                if (at > from) {
                    // A wrap, or a fault that the next poll reports once the sound frames before it are handed on.
                    break;
                }
                throw new IOException("the shared ring is corrupt: a frame at " + at + " of " + capacity + " claims "
                        + length + " bytes");
            }
            long like = header;
            int room = next - at;
            // Frames are mostly alike. Stepping by a known length lets the processor fetch many headers at once.
            do {
                at += room;
                count++;
                header = headerAt(at);
            } while (header == like && at < end && at + room <= capacity - Frames.HEADER);
        } while (header != 0 && at < end);
        framesAtEnd = header == 0 ? Math.max(count, (at - from) / FRAME_WEIGHT) : 0;
        return at;
    }

    private long headerAt(int at) {
        return (long) Ring.WORD.getAcquire(frames, at);
    }
}
