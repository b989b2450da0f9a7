package io.tidegate.benchmarks.windows;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.PullHold;
import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A pair of managers, one on each host, and a thread that keeps blocks on offer between them. Each mode has a pair of
 * its own, because a stager remembers a peer that has held. The thread that measures owns it, and lends the publication
 * to the feeding thread from {@link #start} to {@link #drain}.
 */
final class Staging implements AutoCloseable {
    static final String STREAM = "steps";
    static final int BLOCK = 1 << 20;

    /** About a window's worth, so that it is the schedule that limits what is in flight. */
    private static final int ON_OFFER = 4;

    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    record Step(long number, Block cells) {}

    private final ConnectionManager cm;
    private final Publication<Step> steps;
    private final AtomicLong handled = new AtomicLong();
    private CompletableFuture<?> feeding = CompletableFuture.completedFuture(true);
    private volatile boolean wanted;

    Staging(OtherHost other, Transport transport, Mode mode) throws IOException {
        Contact stager = other.openManager(transport.settings + (mode == Mode.WINDOWS ? ", " + Cycle.SCHEDULE : ""));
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

    /** Offers no more, and waits until the link is free. */
    void drain() {
        wanted = false;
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
            while (wanted && submitted - handled.get() < ON_OFFER) {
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
