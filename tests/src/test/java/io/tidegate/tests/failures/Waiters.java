package io.tidegate.tests.failures;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.function.Executable;

/** Named calls, each on a thread of its own, and how and when each ended. The test's thread owns it. */
final class Waiters {
    /** What a call threw, or null; and when it ended, by {@link System#nanoTime}. */
    record Outcome(Throwable thrown, long at) {}

    private final Map<String, CompletableFuture<Outcome>> calls = new LinkedHashMap<>();

    Waiters start(String name, Executable call) {
        var outcome = new CompletableFuture<Outcome>();
        calls.put(name, outcome);
        var thread = new Thread(() -> outcome.complete(run(call)), name);
        thread.setDaemon(true);
        thread.start();
        return this;
    }

    private static Outcome run(Executable call) {
        Throwable thrown = catchThrowable(call::execute);
        return new Outcome(thrown instanceof CompletionException ? thrown.getCause() : thrown, System.nanoTime());
    }

    Set<String> names() {
        return calls.keySet();
    }

    void assertBlocked() {
        patiently().during(MOMENT).until(() -> true);
        calls.forEach((name, outcome) -> assertThat(outcome).as(name).isNotDone());
    }

    Outcome outcome(String name) {
        assertThat(calls.get(name)).as(name).succeedsWithin(PATIENCE);
        return calls.get(name).join();
    }

    void assertReturned() {
        names().forEach(name -> assertThat(outcome(name).thrown()).as(name).isNull());
    }

    void assertThrew(Class<? extends Throwable> type, String text) {
        names().forEach(name ->
                assertThat(outcome(name).thrown()).as(name).isInstanceOf(type).hasMessageContaining(text));
    }

    /** Asserts that every call ended between two spans of time after a moment. */
    void assertEnded(long since, Duration least, Duration most) {
        names().forEach(name -> assertThat(Duration.ofNanos(outcome(name).at() - since))
                .as(name)
                .isBetween(least, most));
    }
}
