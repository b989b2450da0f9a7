package io.tidegate.tests.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.awaitility.Awaitility;

/**
 * A process that a test started. Every wait has a deadline, and a wait that fails shows all that the process printed.
 * Closing it kills the process and its descendants. One test thread drives it, while two others collect its output.
 */
public final class Child implements AutoCloseable {
    /** What stretches deadlines under emulation. Other JVMs inherit it. */
    static final int SLOWNESS = Integer.parseInt(System.getenv().getOrDefault("TIDEGATE_TEST_SLOWNESS", "1"));

    /** The deadline of a wait that names none: long, because only a failing test ever spends it. */
    public static final Duration PATIENCE = Duration.ofSeconds(60).multipliedBy(SLOWNESS);

    private final String name;
    private final Process process;
    private final Output out;
    private final Output err;

    private Child(String name, Process process) {
        this.name = name + " (pid " + process.pid() + ")";
        this.process = process;
        out = new Output(process.getInputStream(), "standard output");
        err = new Output(process.getErrorStream(), "standard error");
    }

    /** Prepares any command. It inherits this process's environment. */
    public static Builder command(String... words) {
        return new Builder(String.join(" ", words), List.of(words));
    }

    /** Prepares a new JVM with the tests' class path. It inherits this process's environment. */
    public static Builder java(Class<?> main, String... arguments) {
        var words = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        words.addAll(List.of(arguments));
        return new Builder(main.getSimpleName() + " " + String.join(" ", arguments), words);
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Writes the text to standard input as it is. */
    public Child write(String text) {
        try {
            process.getOutputStream().write(text.getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw failure("does not take input: " + e.getMessage());
        }
        return this;
    }

    public Child writeLine(String line) {
        return write(line + "\n");
    }

    public Child closeInput() {
        try {
            process.getOutputStream().close();
        } catch (IOException e) {
            throw failure("does not take input: " + e.getMessage());
        }
        return this;
    }

    /** Standard output so far; all of it after {@link #awaitExit}. */
    public String out() {
        return out.text();
    }

    /** Standard error so far; all of it after {@link #awaitExit}. */
    public String err() {
        return err.text();
    }

    /** Returns the next line of standard output that contains the text. Each call starts after the last one's line. */
    public String awaitOut(String text) {
        return out.awaitLine(line -> line.contains(text), "\"" + text + "\"", PATIENCE);
    }

    public String awaitOut(Predicate<String> wanted, Duration timeout) {
        return out.awaitLine(wanted, "the wanted line", timeout);
    }

    /** As {@link #awaitOut(String)}, for standard error. */
    public String awaitErr(String text) {
        return err.awaitLine(line -> line.contains(text), "\"" + text + "\"", PATIENCE);
    }

    public String awaitErr(Predicate<String> wanted, Duration timeout) {
        return err.awaitLine(wanted, "the wanted line", timeout);
    }

    public int awaitExit() {
        return awaitExit(PATIENCE);
    }

    /** Waits for the exit and for the end of both outputs, and returns the exit status. */
    public int awaitExit(Duration timeout) {
        long deadline = System.nanoTime() + timeout.toNanos();
        if (!exits(process, timeout)) {
            throw failure("is still running after " + timeout);
        }
        out.awaitEnd(deadline);
        err.awaitEnd(deadline);
        return process.exitValue();
    }

    /** Waits for the exit, and fails unless its status is 0. */
    public Child awaitSuccess() {
        if (awaitExit() != 0) {
            throw failure("exited with status " + process.exitValue());
        }
        return this;
    }

    /** Sends a signal by its name: {@code KILL}, {@code TERM}, {@code INT}, {@code STOP}, {@code CONT}. */
    public Child signal(String signal) {
        // Once the process is reaped, its pid may belong to a stranger.
        if (!process.isAlive()) {
            throw failure("exited before SIG" + signal);
        }
        command("sh", "-c", "kill -s " + signal + " " + pid()).start().awaitSuccess();
        if (signal.equals("STOP")) {
            // Sending only makes the signal pending, and on a busy machine the threads run on for a while.
            Awaitility.await()
                    .atMost(PATIENCE)
                    .pollInterval(Duration.ofMillis(2))
                    .ignoreExceptionsInstanceOf(IOException.class)
                    .until(this::isStopped);
        }
        return this;
    }

    private boolean isStopped() throws IOException {
        try (var threads = Files.newDirectoryStream(Path.of("/proc", Long.toString(pid()), "task"))) {
            for (Path thread : threads) {
                if (!Files.readString(thread.resolve("status")).contains("State:\tT")) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Sends SIGKILL to the process alone, and waits until it is gone. */
    public Child kill() {
        // Unlike the Process, the handle leaves the pipes open, so that the last words are still collected.
        process.toHandle().destroyForcibly();
        if (!exits(process, PATIENCE)) {
            throw failure("outlived SIGKILL");
        }
        return this;
    }

    @Override
    public void close() {
        if (process.isAlive()) {
            List<ProcessHandle> descendants = process.descendants().toList();
            process.toHandle().destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
            exits(process, PATIENCE);
        }
    }

    /** An error that says what went wrong with this process, and shows its output. */
    public AssertionError failure(String what) {
        return new AssertionError(name + " " + what + "\n" + outputs());
    }

    /** The command and all its output, for an assertion's description. */
    @Override
    public String toString() {
        return name + "\n" + outputs();
    }

    private String outputs() {
        return "--- standard output\n" + out() + "--- standard error\n" + err();
    }

    private static boolean exits(Process process, Duration timeout) {
        try {
            return process.waitFor(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return !process.isAlive();
        }
    }

    /** A process yet to start. */
    public static final class Builder {
        private final String name;
        private final ProcessBuilder builder;

        private Builder(String name, List<String> words) {
            this.name = name;
            builder = new ProcessBuilder(new ArrayList<>(words));
        }

        /** Adds an option such as {@code -Xmx64m} to a command from {@link Child#java}. */
        public Builder jvmOption(String option) {
            builder.command().add(builder.command().indexOf("-cp"), option);
            return this;
        }

        /** Sets an environment variable, or removes it if the value is null. */
        public Builder env(String variable, String value) {
            builder.environment().compute(variable, (key, old) -> value);
            return this;
        }

        /** Has another command, such as {@code prlimit}, run this one. */
        public Builder under(String... words) {
            builder.command().addAll(0, List.of(words));
            return this;
        }

        public Builder in(Path workingFolder) {
            builder.directory(workingFolder.toFile());
            return this;
        }

        public Child start() {
            try {
                return new Child(name, builder.start());
            } catch (IOException e) {
                throw new UncheckedIOException("cannot start " + name, e);
            }
        }
    }

    /** One of the two outputs. Its own thread appends under its lock; the test's thread owns {@code cursor}. */
    private final class Output {
        private final String label;
        private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        private boolean ended;
        private int cursor;

        Output(InputStream stream, String label) {
            this.label = label;
            var collector = new Thread(() -> collect(stream), label + " of " + process.pid());
            collector.setDaemon(true);
            collector.start();
        }

        private void collect(InputStream stream) {
            var buffer = new byte[8192];
            try (stream) {
                for (int count; (count = stream.read(buffer)) >= 0; ) {
                    append(buffer, count, false);
                }
                append(buffer, 0, true);
            } catch (IOException e) {
                byte[] note = ("[cannot read on: " + e.getMessage() + "]\n").getBytes(UTF_8);
                append(note, note.length, true);
            }
        }

        private synchronized void append(byte[] buffer, int count, boolean last) {
            bytes.write(buffer, 0, count);
            ended = last;
            notifyAll();
        }

        String text() {
            return bytes.toString(UTF_8);
        }

        String awaitLine(Predicate<String> wanted, String description, Duration timeout) {
            long deadline = System.nanoTime() + timeout.toNanos();
            synchronized (this) {
                do {
                    String text = text();
                    for (int end; (end = text.indexOf('\n', cursor)) >= 0; ) {
                        String line = text.substring(cursor, end);
                        cursor = end + 1;
                        if (wanted.test(line)) {
                            return line;
                        }
                    }
                } while (!ended && pause(deadline));
            }
            throw failure("did not print " + description + " on its " + label
                    + (process.isAlive() ? " within " + timeout : " before it exited"));
        }

        void awaitEnd(long deadline) {
            synchronized (this) {
                do {
                    if (ended) {
                        return;
                    }
                } while (pause(deadline));
            }
            throw failure("exited, but something still holds its " + label + " open");
        }

        /** Waits for more output, and returns false if there is no time left to. */
        private boolean pause(long deadline) {
            long left = deadline - System.nanoTime();
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
                return left > 0;
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return false;
            }
        }
    }
}
