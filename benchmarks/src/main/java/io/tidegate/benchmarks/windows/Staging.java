package io.tidegate.benchmarks.windows;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.PullHold;
import io.tidegate.attr.AttrList;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A producer, and a thread that keeps its blocks on offer. The thread that measures owns it, and lends the publication
 * to the feeding thread from {@link #start} to {@link #drain}.
 */
final class Staging implements AutoCloseable {
    static final String STREAM = "steps";
    static final int BLOCK = 1 << 20;

    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    record Step(long number, Block cells) {}

    private final int onOffer;
    private final ConnectionManager cm;
    private final Publication<Step> steps;
    private final AtomicLong handled = new AtomicLong();
    private CompletableFuture<?> feeding = CompletableFuture.completedFuture(true);
    private volatile boolean wanted;

    /** @param onOffer enough blocks that it is the schedule that limits what is in flight */
    Staging(Contact stager, Transport transport, int onOffer) {
        this.onOffer = onOffer;
        cm = ConnectionManager.open(AttrList.parse(transport.settings));
        steps = cm.publish(STREAM, Step.class);
        String used = steps.connect(stager).transport();
        if (!used.equals(transport.label)) {
            cm.close();
            throw new IllegalStateException("asked for " + transport.label + ", but got " + used);
        }
    }

    void start() {
        wanted = true;
        feeding = CompletableFuture.runAsync(this::feed, task -> new Thread(task, "feeder").start());
    }

    void stop() {
        wanted = false;
    }

    void drain() {
        stop();
        feeding.join();
    }

    PullHold hold() {
        return cm.holdPulls();
    }

    /** Returns the bytes of the blocks from which the stager's handler has returned. */
    long stagedBytes() {
        return handled.get() * BLOCK;
    }

    @Override
    public void close() {
        try (cm) {
            drain();
            steps.end();
        }
    }

    private void feed() {
        long submitted = handled.get();
        do {
            while (wanted && submitted - handled.get() < onOffer) {
                submit(++submitted);
            }
            if (handled.get() < submitted) {
                steps.awaitHandled(handled.get() + 1, TIMEOUT);
                handled.incrementAndGet();
            }
        } while (wanted || handled.get() < submitted);
    }

    private void submit(long number) {
        try (Block cells = cm.allocate(BLOCK)) {
            // Clearing the rest would take the CPU whose disturbance is being measured.
            cells.unclearedBuffers()[0].putLong(BLOCK - Long.BYTES, number);
            steps.submit(new Step(number, cells));
        }
    }
}
