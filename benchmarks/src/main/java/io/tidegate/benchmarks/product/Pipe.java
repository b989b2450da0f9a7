package io.tidegate.benchmarks.product;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tidegate.benchmarks.trial.Contender;
import io.tidegate.benchmarks.trial.Trial;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * JSON Lines from {@code tidegate pub} to {@code tidegate sub}, in the one mode {@code defaults}. The near process
 * starts both through the checkout's launcher, so it must not be pinned to a core, and the far one has nothing to do.
 * A user gets no warm-up, so there is none: the trial's times only set the length of the input.
 */
public final class Pipe implements Contender {
    /** Lines a second, from the first that comes out to the last. */
    public static final String LINES = "lines";

    /** Seconds from starting both commands until the first line has come out. */
    public static final String FIRST = "first";

    private static final int LINE_BYTES = 100;
    private static final int LINES_PER_MILLISECOND = 500;
    private static final int FEWEST_LINES = 10_000;
    private static final int READ_BYTES = 64 * 1024;
    private static final Duration LONGEST_BUILD = Duration.ofMinutes(5);

    @Override
    public void serve(Trial trial) {}

    @Override
    public Map<String, Double> drive(Trial trial) throws Exception {
        if (!trial.mode().equals("defaults")) {
            throw new IllegalArgumentException("there is no mode " + trial.mode());
        }
        long count =
                Math.max(FEWEST_LINES, trial.warmUp().plus(trial.measured()).toMillis() * LINES_PER_MILLISECOND);
        Path input = trial.folder().resolve("input.jsonl");
        String contact = trial.folder().resolve("contact").toString();
        try (var commands = new Commands(launcher(), trial.folder().resolve("commands.log"))) {
            // The launcher builds whatever is out of date, which it does once and not at every start.
            commands.start(LONGEST_BUILD, "--version");
            commands.awaitSuccess();
            write(input, count);
            long start = System.nanoTime();
            commands.start(trial.longest(), "pub", "readings", input.toString(), "--contact-file", contact);
            InputStream output = commands.start(trial.longest(), "sub", "readings", "--from", contact);
            Reading reading = compare(input, output);
            if (reading.bytes() != count * LINE_BYTES) {
                throw commands.failure("only " + reading.bytes() / LINE_BYTES + " of " + count + " lines came out");
            }
            commands.awaitSuccess();
            return Map.of(
                    FIRST,
                    (reading.first() - start) / 1e9,
                    LINES,
                    (count - 1) * 1e9 / (reading.last() - reading.first()));
        } finally {
            Files.deleteIfExists(input);
        }
    }

    private static Path launcher() throws URISyntaxException {
        Path classes = Path.of(
                Pipe.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        Path launcher = classes.resolveSibling("../../tidegate").normalize();
        if (!Files.isExecutable(launcher)) {
            throw new IllegalStateException("cannot run " + launcher + "; run the benchmarks from a checkout");
        }
        return launcher;
    }

    /** Every line differs, and is written as {@code sub} prints it, so that the output must equal the input. */
    private static void write(Path input, long count) throws IOException {
        var line = new StringBuilder();
        try (BufferedWriter out = Files.newBufferedWriter(input, US_ASCII)) {
            for (long n = 1; n <= count; n++) {
                line.setLength(0);
                line.append("{\"id\":").append(n);
                line.append(",\"time\":").append(1_700_000_000_000L + n * 7);
                line.append(",\"sensor\":\"s-").append(n % 97);
                line.append("\",\"value\":")
                        .append(n % 89)
                        .append('.')
                        .append(n % 10)
                        .append(1 + n % 9);
                line.append(",\"ok\":").append(n % 3 != 0);
                line.append(",\"note\":\"");
                line.append("x".repeat(LINE_BYTES - line.length() - 3)).append("\"}\n");
                out.append(line);
            }
        }
    }

    private static Reading compare(Path input, InputStream output) throws IOException {
        var got = new byte[READ_BYTES];
        var wanted = new byte[READ_BYTES];
        long bytes = 0;
        long first = 0;
        long last = 0;
        try (InputStream expected = Files.newInputStream(input)) {
            for (int length = output.read(got); length >= 0; length = output.read(got)) {
                last = System.nanoTime();
                if (bytes < LINE_BYTES) {
                    first = last;
                }
                int wrong = Arrays.mismatch(got, 0, length, wanted, 0, expected.readNBytes(wanted, 0, length));
                if (wrong >= 0) {
                    throw new IllegalStateException("line " + ((bytes + wrong) / LINE_BYTES + 1) + " came out changed");
                }
                bytes += length;
            }
        }
        return new Reading(bytes, first, last);
    }

    /** How much came out, and the times of the first line and the last. */
    private record Reading(long bytes, long first, long last) {}

    /** Commands that are killed when their time is up, or on closing. It belongs to one thread. */
    private static final class Commands implements AutoCloseable {
        private final List<Process> started = new ArrayList<>();
        private final Path launcher;
        private final Path log;

        Commands(Path launcher, Path log) {
            this.launcher = launcher;
            this.log = log;
        }

        /** Returns the command's output. */
        InputStream start(Duration longest, String... arguments) throws IOException {
            var builder = new ProcessBuilder(launcher.toString()).redirectError(Redirect.appendTo(log.toFile()));
            builder.command().addAll(List.of(arguments));
            Process process = builder.start();
            started.add(process);
            CompletableFuture.delayedExecutor(longest.toNanos(), TimeUnit.NANOSECONDS)
                    .execute(process::destroyForcibly);
            return process.getInputStream();
        }

        void awaitSuccess() throws IOException, InterruptedException {
            for (Process process : started) {
                if (process.waitFor() != 0) {
                    throw failure("a command failed or ran out of time, with status " + process.exitValue());
                }
            }
        }

        IllegalStateException failure(String what) throws IOException {
            return new IllegalStateException(what + "; the commands said:\n" + Files.readString(log));
        }

        @Override
        public void close() {
            started.forEach(Process::destroy);
        }
    }
}
