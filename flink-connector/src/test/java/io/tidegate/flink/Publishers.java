package io.tidegate.flink;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.util.FileUtils;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.slf4j.LoggerFactory;

/** Managers and a folder that last for one test. It belongs to the test's thread. */
final class Publishers implements AfterEachCallback {
    static final Duration PATIENCE = Duration.ofSeconds(90);
    static final String STREAM = "ticks";

    final Path root;

    private final List<ConnectionManager> managers = new ArrayList<>();

    record Tick(long n, Instant at) {
        static Tick of(long n) {
            return new Tick(n, Instant.ofEpochSecond(n));
        }
    }

    /** One run of a publishing process. */
    record Run<T>(ConnectionManager manager, Publication<T> events, Contact contact) {
        void submit(List<T> all) {
            events.submitAll(all);
        }

        /** Goes without ending the stream, whatever is undelivered. */
        void leave() {
            closeAnyway(manager);
        }
    }

    Publishers() {
        try {
            root = Files.createTempDirectory("tidegate-flink");
            Files.createDirectory(root.resolve("contacts"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static ConditionFactory patiently() {
        return Awaitility.await()
                .atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .pollInSameThread();
    }

    static List<Tick> ticks(long first, long last) {
        return LongStream.rangeClosed(first, last).mapToObj(Tick::of).toList();
    }

    Contact folder() {
        return Contact.folder(root.resolve("contacts"));
    }

    ConnectionManager manager() {
        ConnectionManager manager = ConnectionManager.open(AttrList.parse("jmx=false, idle=sleep, close-timeout=50ms"));
        managers.add(manager);
        return manager;
    }

    /** Returns the setting for a log of this name. */
    String log(String name) {
        return AttrList.empty().with("log", root.resolve(name)) + ", close-timeout=30s";
    }

    Run<Tick> start(String name, String settings) {
        return start(name, Tick.class, settings);
    }

    <T> Run<T> start(String name, Class<T> type, String settings) {
        ConnectionManager manager = manager();
        Publication<T> events = manager.publish(STREAM, type, AttrList.parse(settings));
        Path file = root.resolve("contacts").resolve(name + ".contact");
        manager.listen(AttrList.empty().with("contact-file", file));
        return new Run<>(manager, events, Contact.of(file));
    }

    /** Publishes until the log of this name has lost its first file. */
    void fillUntilTrimmed(Run<Tick> run, String log) {
        Path oldest = root.resolve(log).resolve("0000000000000000001.events");
        patiently().until(() -> {
            long last = run.events().lastSequence();
            run.events().awaitStored(run.events().submitAll(ticks(last + 1, last + 5_000)), PATIENCE);
            return Files.notExists(oldest);
        });
    }

    private static void closeAnyway(ConnectionManager manager) {
        try {
            manager.close();
        } catch (TidegateException undelivered) {
            LoggerFactory.getLogger(Publishers.class).debug("closed", undelivered);
        }
    }

    void close() throws IOException {
        managers.forEach(Publishers::closeAnyway);
        FileUtils.deleteDirectory(root.toFile());
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        close();
    }
}
