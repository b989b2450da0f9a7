package io.tidegate.flink;

import static io.tidegate.flink.Publishers.PATIENCE;
import static io.tidegate.flink.Publishers.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ConnectionManager;
import io.tidegate.StreamInfo;
import io.tidegate.flink.Publishers.Run;
import io.tidegate.flink.Publishers.Tick;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SplitFetcherTest {
    @RegisterExtension
    final Publishers publishers = new Publishers();

    @Test
    void aLogThatIsTrimmedInTheMomentOfSubscribingIsALoss() throws Exception {
        Run<Tick> run = publishers.start("p", publishers.log("log") + ", log.keep=1MiB");
        ConnectionManager manager = publishers.manager();
        StreamInfo found = manager.streams(run.contact()).get(0);
        String contact = run.contact().toString();
        var split = new PublisherSplit(
                found.name(), found.origin(), true, contact, "job", "earliest", 0, PublisherSplit.UNREAD, 0, false);
        var settings = new SourceSettings<>(
                found.name(),
                Tick.class,
                List.of(contact),
                "",
                "",
                List.of(),
                null,
                0,
                false,
                Duration.ofMillis(20),
                PATIENCE,
                Instant.now());
        ConnectionManager trimming = beforeSubscribing(manager, () -> publishers.fillUntilTrimmed(run, "log"));

        try (var directory = new StreamDirectory(manager, List.of(contact))) {
            var fetcher = new SplitFetcher<>(split, settings, trimming, directory, () -> {});
            fetcher.start();
            try {
                assertThat(patiently().until(fetcher::poll, Objects::nonNull))
                        .isInstanceOfSatisfying(
                                SplitFetcher.Failure.class,
                                failure ->
                                        assertThat(failure.cause()).hasMessageContainingAll("were missed", "log.keep"));
            } finally {
                fetcher.stop();
                fetcher.awaitStopped(PATIENCE);
            }
        }
    }

    private static ConnectionManager beforeSubscribing(ConnectionManager manager, Runnable action) {
        return (ConnectionManager) Proxy.newProxyInstance(
                ConnectionManager.class.getClassLoader(),
                new Class<?>[] {ConnectionManager.class},
                (proxy, method, arguments) -> {
                    if (method.getName().equals("subscribe")) {
                        action.run();
                    }
                    return method.invoke(manager, arguments);
                });
    }
}
