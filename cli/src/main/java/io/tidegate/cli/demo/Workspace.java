package io.tidegate.cli.demo;

import io.tidegate.Contact;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.cli.base.Messages;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The demo's temporary folder, key and child processes, none of which outlives it. A shutdown hook may close it while
 * the main thread uses it, so its methods are synchronized.
 */
final class Workspace implements AutoCloseable {
    private static final int EXIT_SECONDS = 10;

    private final Path folder;
    private final List<Process> producers = new ArrayList<>();
    private boolean closed;

    private Workspace(Path folder) {
        this.folder = folder;
    }

    static Workspace create() {
        try {
            var workspace = new Workspace(Files.createTempDirectory("tidegate-demo-"));
            Runtime.getRuntime().addShutdownHook(new Thread(workspace::close, "tidegate-demo-cleanup"));
            return workspace;
        } catch (IOException e) {
            throw new TidegateException(
                    "cannot make a folder in " + System.getProperty("java.io.tmpdir") + ": " + Messages.reason(e)
                            + "; name another with TIDEGATE_JAVA_OPTS=-Djava.io.tmpdir=FOLDER",
                    e);
        }
    }

    /** Writes a fresh key to a file that only this user can read. */
    Path newKey() throws IOException {
        return Files.writeString(Files.createTempFile(folder, "key-", ""), UUID.randomUUID() + "\n");
    }

    Path file(String name) {
        return folder.resolve(name);
    }

    /** Starts the next producer, and returns its process id. */
    synchronized long start(Contact receiver, AttrList settings) throws IOException {
        if (closed) {
            throw new TidegateException("the demo was stopped");
        }
        Process producer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Producer.class.getName(),
                        Integer.toString(producers.size() + 1),
                        receiver.toString(),
                        settings.toString())
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.INHERIT)
                .start();
        producers.add(producer);
        return producer.pid();
    }

    /** Tells the producers to begin the next part. */
    synchronized void cue() {
        for (Process producer : producers) {
            try {
                producer.getOutputStream().write('\n');
                producer.getOutputStream().flush();
            } catch (IOException e) {
                throw new TidegateException(name(producer) + " has gone", e);
            }
        }
    }

    /** Throws if a producer has failed. */
    synchronized void check() {
        for (Process producer : producers) {
            if (!producer.isAlive() && producer.exitValue() != 0) {
                throw new TidegateException(name(producer) + " failed, with exit status " + producer.exitValue());
            }
        }
    }

    /** Waits for the producers to finish, and throws unless they all succeed. */
    void awaitProducers() throws InterruptedException {
        for (Process producer : running()) {
            if (!producer.waitFor(EXIT_SECONDS, TimeUnit.SECONDS)) {
                throw new TidegateException(name(producer) + " did not exit within " + EXIT_SECONDS + " s of its end");
            }
        }
        check();
    }

    /** Ends the producers that still run: politely first, so that they remove their shared memory. */
    synchronized void stopProducers() {
        producers.forEach(Process::destroy);
        try {
            for (Process producer : producers) {
                if (!producer.waitFor(3, TimeUnit.SECONDS)) {
                    producer.destroyForcibly();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        stopProducers();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                Files.deleteIfExists(file);
            }
            Files.delete(folder);
        } catch (IOException e) {
            Messages.say("cannot remove " + folder + ": " + Messages.reason(e));
        }
    }

    private synchronized List<Process> running() {
        return List.copyOf(producers);
    }

    private synchronized String name(Process producer) {
        return "producer " + (producers.indexOf(producer) + 1) + " (process " + producer.pid() + ")";
    }
}
