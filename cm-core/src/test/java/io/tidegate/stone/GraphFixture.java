package io.tidegate.stone;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** A graph with an entry, which is closed after each test. Closing fails the test if a failure went unseen. */
@Timeout(90)
abstract class GraphFixture {
    static final Duration PATIENCE = Duration.ofSeconds(30);
    static final Duration MOMENT = Duration.ofMillis(50);

    final Graph graph = new Graph();
    final Entry<Integer> numbers = graph.entry("numbers");
    final List<Object> seen = Collections.synchronizedList(new ArrayList<>());

    @AfterEach
    void closeGraph() {
        graph.close();
    }

    Sink<Object> collect() {
        return graph.terminal("collect", event -> seen.add(event));
    }

    void submit(int... values) {
        IntStream.of(values).forEach(numbers::submit);
    }

    void finish() {
        numbers.end();
        graph.awaitEnd(PATIENCE);
    }

    static ConditionFactory patiently() {
        return Awaitility.await().atMost(PATIENCE).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(2));
    }

    static CompletableFuture<Void> inBackground(Runnable work) {
        return CompletableFuture.runAsync(work, task -> {
            var thread = new Thread(task);
            thread.setDaemon(true);
            thread.start();
        });
    }

    static void assertWaits(CompletableFuture<?> work) {
        patiently().during(MOMENT).until(() -> !work.isDone());
    }
}
