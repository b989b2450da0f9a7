package io.tidegate.tests.requests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tidegate.ClosedException;
import io.tidegate.ConnectionManager;
import io.tidegate.Task;
import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TaskTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration TICK = Duration.ofMillis(5);

    private final ConnectionManager manager = ConnectionManager.open();

    @AfterEach
    void closeManager() {
        manager.close();
    }

    @Test
    void aDelayedTaskRunsOnceAndNotEarly() {
        List<Long> runs = new CopyOnWriteArrayList<>();
        long start = System.nanoTime();
        manager.after(Duration.ofMillis(50), () -> runs.add(System.nanoTime() - start));
        await().during(Duration.ofMillis(150)).atMost(PATIENCE).until(() -> runs.size() == 1);
        assertThat(runs.get(0)).isGreaterThanOrEqualTo(50_000_000);
    }

    @Test
    void aPeriodicTaskOutlivesItsExceptionsUntilItIsClosed() {
        var runs = new AtomicInteger();
        var task = new CompletableFuture<Task>();
        task.complete(manager.every(TICK, () -> {
            if (runs.incrementAndGet() == 3) {
                task.get().close();
            }
            throw new IOException("expected");
        }));
        await().during(Duration.ofMillis(150)).atMost(PATIENCE).until(() -> runs.get() == 3);
    }

    @Test
    void theThreadStartsWithTheFirstTaskAndEndsWithTheManager() {
        await().atMost(PATIENCE)
                .until(() -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().equals("tidegate-tasks")));
        var runner = new CompletableFuture<Thread>();
        var never = new AtomicInteger();
        manager.after(ChronoUnit.FOREVER.getDuration(), never::incrementAndGet);
        manager.every(TICK, () -> runner.complete(Thread.currentThread()));
        assertThat(runner).succeedsWithin(PATIENCE).extracting(Thread::getName).isEqualTo("tidegate-tasks");
        manager.close();
        await().atMost(PATIENCE).until(() -> !runner.join().isAlive());
        assertThat(never).hasValue(0);
        assertThatThrownBy(() -> manager.after(TICK, () -> {})).isInstanceOf(ClosedException.class);
    }

    @Test
    void aTaskMayCloseItsManager() {
        var closed = new CompletableFuture<Boolean>();
        // If closing waited for the task that calls it, it would never return.
        var patient = ConnectionManager.open(AttrList.parse("close-timeout=forever"));
        patient.after(Duration.ZERO, () -> {
            patient.close();
            closed.complete(true);
        });
        assertThat(closed).succeedsWithin(PATIENCE);
    }

    @Test
    void aPeriodMustBePositive() {
        assertThatThrownBy(() -> manager.every(Duration.ZERO, () -> {})).isInstanceOf(IllegalArgumentException.class);
    }
}
