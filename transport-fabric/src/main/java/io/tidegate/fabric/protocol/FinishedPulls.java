package io.tidegate.fabric.protocol;

import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.EventPoller;
import com.lmax.disruptor.RingBuffer;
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
        Inbound inbound;
    }

    FinishedPulls() {
        ring.addGatingSequences(poller.getSequence());
    }

    /** Returns whether there was room. From the pull thread. */
    boolean offer(Inbound inbound) {
        return ring.tryPublishEvent((slot, sequence, finished) -> slot.inbound = finished, inbound);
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
        Inbound inbound = Objects.requireNonNull(slot.inbound);
        slot.inbound = null;
        inbound.receiver.finish(inbound);
        return true;
    }
}
