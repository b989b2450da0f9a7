package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.PATIENCE;

import io.tidegate.Publication;
import io.tidegate.SubscriberStatistics;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/** Takes snapshots of a publication's accounts on a thread of its own, and checks each. The test's thread owns it. */
final class Auditor implements AutoCloseable {
    private final CompletableFuture<Void> finished;
    private volatile boolean running = true;

    Auditor(Publication<?> publication) {
        finished = CompletableFuture.runAsync(
                () -> {
                    while (running) {
                        publication.statistics().forEach(Auditor::assertAddsUp);
                        LockSupport.parkNanos(20_000);
                    }
                },
                work -> new Thread(work, "auditor").start());
    }

    static void assertAddsUp(SubscriberStatistics account) {
        long[] parts = {
            account.delivered(), account.filtered(), account.unevaluated(), account.dropped(), account.queued()
        };
        if (LongStream.of(parts).sum() != account.submitted()
                || LongStream.of(parts).anyMatch(part -> part < 0)) {
            throw new AssertionError("this does not add up: " + account);
        }
    }

    /** Throws if any snapshot was wrong. */
    @Override
    public void close() {
        running = false;
        finished.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    }
}
