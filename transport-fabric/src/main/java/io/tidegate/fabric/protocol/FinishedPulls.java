package io.tidegate.fabric.protocol;

import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.EventPoller;
import com.lmax.disruptor.RingBuffer;
import io.tidegate.spi.PullChunk;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The Disruptor ring that carries finished and failed pulls from the pull thread to the loop. Neither waits on it. */
final class FinishedPulls {
    private static final int SLOTS = 1024;

    // A poller never uses the wait strategy, and this one costs the producer nothing.
    private final RingBuffer<Slot> ring = RingBuffer.createSingleProducer(Slot::new, SLOTS, new BusySpinWaitStrategy());
    private final EventPoller<Slot> poller = ring.newPoller();

    private static final class Slot {
        @Nullable
        PullChunk last;
    }

    FinishedPulls() {
        ring.addGatingSequences(poller.getSequence());
    }

    /** Returns whether there was room. From the pull thread. */
    boolean offer(PullChunk last) {
        return ring.tryPublishEvent((slot, sequence, finished) -> slot.last = finished, last);
    }

    boolean isEmpty() {
        return ring.getCursor() == poller.getSequence().get();
    }

    /** Finishes the pulls that are waiting, and returns whether there were any. From the loop. */
    boolean poll() {
        if (isEmpty()) {
            return false;
        }
        try {
            poller.poll(FinishedPulls::finish);
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException("a pull could not be finished", e);
        }
        return true;
    }

    private static boolean finish(Slot slot, long sequence, boolean endOfBatch) {
        PullChunk last = Objects.requireNonNull(slot.last);
        slot.last = null;
        RemoteBody.of(last).link.finishPull(last);
        return true;
    }
}
