package io.tidegate.flink;

import static io.tidegate.flink.Publishers.patiently;

import io.tidegate.ConnectionManager;
import io.tidegate.LogReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.connector.testframe.external.ExternalContextFactory;
import org.apache.flink.connector.testframe.external.ExternalSystemDataReader;
import org.apache.flink.connector.testframe.external.sink.DataStreamSinkV2ExternalContext;
import org.apache.flink.connector.testframe.external.sink.TestingSinkSettings;
import org.apache.flink.connector.testframe.junit.annotations.TestContext;
import org.apache.flink.connector.testframe.junit.annotations.TestEnv;
import org.apache.flink.connector.testframe.junit.annotations.TestSemantics;
import org.apache.flink.connector.testframe.testsuites.SinkTestSuiteBase;
import org.apache.flink.core.execution.CheckpointingMode;
import org.junit.jupiter.api.Tag;

@Tag("long")
class SinkSuiteTest extends SinkTestSuiteBase<String> {
    @TestEnv
    final LoopbackCluster cluster = new LoopbackCluster();

    @TestSemantics
    final CheckpointingMode[] semantics = {CheckpointingMode.AT_LEAST_ONCE};

    @TestContext
    final ExternalContextFactory<Dialled> dialled = test -> new Dialled();

    @TestContext
    final ExternalContextFactory<Logged> logged = test -> new Logged();

    private abstract static class Destination extends SuiteContext implements DataStreamSinkV2ExternalContext<String> {
        final ConnectionManager manager = publishers.manager();
        final TidegateSink.Builder<String> sink = TidegateSink.builder(Publishers.STREAM, String.class);

        /** Returns all that has come so far. */
        abstract List<String> written() throws IOException;

        @Override
        public Sink<String> createSink(TestingSinkSettings settings) {
            return sink.build();
        }

        @Override
        public List<String> generateTestData(TestingSinkSettings settings, long seed) {
            return events(0, seed);
        }

        @Override
        public ExternalSystemDataReader<String> createSinkDataReader(TestingSinkSettings settings) {
            List<String> given = new ArrayList<>();
            return new ExternalSystemDataReader<>() {
                @Override
                public List<String> poll(Duration timeout) {
                    List<String> news = patiently().until(this::unseen, events -> !events.isEmpty());
                    given.addAll(news);
                    return news;
                }

                private List<String> unseen() throws IOException {
                    List<String> all = new ArrayList<>(written());
                    given.forEach(all::remove);
                    return all;
                }

                @Override
                public void close() {
                    given.clear();
                }
            };
        }
    }

    private static final class Dialled extends Destination {
        private final List<String> received = new CopyOnWriteArrayList<>();

        Dialled() {
            sink.to(manager.listen());
            manager.subscribe(Publishers.STREAM, String.class).onEvent(event -> received.add(event));
        }

        @Override
        List<String> written() {
            return received;
        }
    }

    private static final class Logged extends Destination {
        private final Path logs = publishers.root.resolve("logs");

        Logged() {
            sink.log(logs);
        }

        @Override
        List<String> written() throws IOException {
            List<String> events = new ArrayList<>();
            try (Stream<Path> files = Files.walk(logs)) {
                for (Path first : files.filter(file -> file.endsWith("0000000000000000001.events"))
                        .toList()) {
                    try (LogReader<String> log = manager.readLog(first.getParent(), String.class)) {
                        Stream.generate(log::next).takeWhile(Objects::nonNull).forEach(events::add);
                    }
                }
            }
            return events;
        }
    }
}
