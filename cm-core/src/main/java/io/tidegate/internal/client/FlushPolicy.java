package io.tidegate.internal.client;

import io.tidegate.internal.loop.LoopScheduler;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a publication's submitters flush. Each event is flushed at once, unless the stream is <i>sustained</i>: it
 * is fast, and its submitter hardly pauses between events, be they of this stream or of others. There flushing would be
 * most of the cost, so it is done for each batch, and the loop flushes what is left. The submit lock guards it.
 */
final class FlushPolicy {
    private static final int BATCH_BYTES = 8 * 1024;
    private static final int EVENTS_PER_SAMPLE = 64;
    private static final int EVENTS_PER_SAMPLE_IN_BATCHES = 256;

    /** A sample is busy if its events took less than this, and the pause after the last was as short as this. */
    private static final long SAMPLE_NANOS = 4_000_000;

    private static final long PAUSE_NANOS = 150;

    /** How many busy samples start the batching. A few that are not end it. */
    private static final int BUSY_SAMPLES = 16;

    /** The batching also ends if fewer events come between two of the loop's flushes. */
    static final int EVENTS_PER_LOOK = 4;

    /**
     * Times the pause between a sampled event and its thread's next, on any of a manager's streams. Threads race on it with
     * no lock, which can only spoil a sample.
     */
    static final class PauseTimer {
        private @Nullable FlushPolicy asker;
        private long thread;
        private long startedAt;

        /** For the start of each submit. */
        void stop() {
            FlushPolicy waiting = asker;
            if (waiting != null && thread == Thread.currentThread().getId()) {
                asker = null;
                waiting.paused = waiting.loop.now() - startedAt >= PAUSE_NANOS;
            }
        }
    }

    private final LoopScheduler loop;
    private final PauseTimer timer;
    private final Runnable requestFlush;
    private boolean batching;
    private long flushedOffset;
    private int untilSample = EVENTS_PER_SAMPLE;
    private long sampledAt;
    private int busy;

    /** Whether the pause after the last sample was long. */
    private boolean paused = true;

    FlushPolicy(LoopScheduler loop, PauseTimer timer, Runnable requestFlush) {
        this.loop = loop;
        this.timer = timer;
        this.requestFlush = requestFlush;
    }

    /** Returns whether to flush, now that an event has brought the log to this offset. */
    boolean isDue(long offset) {
        return !batching || offset - flushedOffset >= BATCH_BYTES;
    }

    void flushed(long offset) {
        flushedOffset = offset;
    }

    /** For the end of each submit. */
    void submitted() {
        if (--untilSample == 0) {
            sample();
        }
    }

    /** For the loop, which then flushes once more. */
    void endBatching() {
        batching = false;
        busy = busy / 2;
    }

    private void sample() {
        long now = loop.now();
        long most = batching ? SAMPLE_NANOS * EVENTS_PER_SAMPLE_IN_BATCHES / EVENTS_PER_SAMPLE : SAMPLE_NANOS;
        busy = !paused && now - sampledAt < most ? Math.min(busy + 1, BUSY_SAMPLES) : busy * 3 / 4;
        if (!batching && busy == BUSY_SAMPLES) {
            batching = true;
            requestFlush.run();
        } else if (busy < BUSY_SAMPLES / 2) {
            batching = false; // the loop has yet to flush once more
        }
        untilSample = batching ? EVENTS_PER_SAMPLE_IN_BATCHES : EVENTS_PER_SAMPLE;
        sampledAt = now;
        timer.thread = Thread.currentThread().getId();
        timer.startedAt = loop.now();
        timer.asker = this;
    }
}
