package io.tidegate.tests.rules;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ClosedException;
import io.tidegate.EventInfo;
import io.tidegate.Handler;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.TidegateException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Gives a subscription's events to one piece of work in any mode, and notes them and the failures. Its own thread does the
 * subscription's waiting, until that ends, fails for good or is closed. Any thread may read what it has noted.
 */
final class Taker {
    private static final int MOST_FAILURES = 100;

    final Subscription<Job> subscription;

    private final Handler.WithInfo<Job> work;
    private final Queue<Seen> seen = new ConcurrentLinkedQueue<>();
    private final Queue<Long> damaged = new ConcurrentLinkedQueue<>();
    private final List<TidegateException> failures = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Boolean> ended;

    Taker(SubscriptionBuilder<Job> builder) {
        this(Mode.HANDLER, builder, (job, info) -> {});
    }

    Taker(Mode mode, SubscriptionBuilder<Job> builder, Handler.WithInfo<Job> work) {
        this.work = work;
        subscription = switch (mode) {
            case HANDLER -> builder.onEvent(this::handle);
            case INLINE -> builder.inline(this::handle);
            case NEXT -> builder.open();
        };
        ended = CompletableFuture.supplyAsync(() -> reachesEnd(mode), Taker::onNewThread);
    }

    static void onNewThread(Runnable work) {
        var thread = new Thread(work, "rules");
        thread.setDaemon(true);
        thread.start();
    }

    List<Seen> seen() {
        assertThat(damaged).as("damaged events").isEmpty();
        return List.copyOf(seen);
    }

    List<Long> sequences() {
        return seen().stream().map(Seen::sequence).toList();
    }

    List<Seen> awaitSeen(int count) {
        patiently().until(() -> seen.size() >= count);
        return seen();
    }

    /** Waits for the stream's end, and returns the failures that were thrown before it. */
    List<TidegateException> awaitEnd() {
        assertThat(ended)
                .succeedsWithin(PATIENCE)
                .as("the end, after %s", failures)
                .isEqualTo(true);
        return failures;
    }

    /** Waits for the end, and asserts that exactly these events came, with no gap and no failure. */
    void assertEndsWith(long first, long last) {
        assertThat(awaitEnd()).isEmpty();
        assertThat(sequences()).isEqualTo(Seen.range(first, last));
        assertThat(seen()).allMatch(event -> event.missed() == 0 && !event.restarted());
    }

    private void handle(Job job, EventInfo info) throws Exception {
        if (!job.isIntact()) {
            damaged.add(info.sequence());
        }
        seen.add(Seen.of(info));
        work.handle(job, info);
    }

    private boolean reachesEnd(Mode mode) {
        while (failures.size() < MOST_FAILURES) {
            try {
                if (mode == Mode.NEXT) {
                    pull();
                } else {
                    subscription.awaitEnd(PATIENCE);
                }
                return true;
            } catch (ClosedException closed) {
                return false;
            } catch (TidegateException failure) {
                failures.add(failure);
            }
        }
        return false;
    }

    /** A program that pulls says through a receipt that its work has failed. */
    private void pull() {
        for (Job job; (job = subscription.next(PATIENCE)) != null; ) {
            try {
                handle(job, subscription.info());
            } catch (Exception e) {
                subscription.info().defer().fail(e);
            }
        }
    }
}
