package io.tidegate.benchmarks.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.benchmarks.trial.Side;
import io.tidegate.benchmarks.trial.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The two processes of one trial. The calling thread runs it, and a shutdown hook may end it, under its lock. */
final class Pair {
    /** The young generation is touched in advance, so that no trial pays for page faults, and modest, to start fast. */
    private static final List<String> JVM_FLAGS = List.of(
            "-Xms256m",
            "-Xmn128m",
            "-Xmx2g",
            "-XX:+AlwaysPreTouch",
            "-XX:+UseParallelGC",
            "-XX:+UseTransparentHugePages",
            "-XX:MaxDirectMemorySize=4g",
            "-XX:-UsePerfData",
            "--enable-native-access=ALL-UNNAMED");

    private static final List<String> SIDES = List.of("far", "near");
    private static final Pattern FIGURE = Pattern.compile("^([\\w.-]+)=(\\S+)$", Pattern.MULTILINE);
    private static final Pattern THROWN = Pattern.compile("^(?:Exception in thread \"main\"|Caused by:) (.*)");
    private static final Duration EXITING = Duration.ofSeconds(2);

    private final Entrant entrant;
    private final Path folder;
    private final String key = UUID.randomUUID().toString();
    private final Map<String, Process> processes = new LinkedHashMap<>();
    private final BlockingQueue<String> exited = new LinkedBlockingQueue<>();
    private boolean ended;

    private Pair(Entrant entrant, Path folder) {
        this.entrant = entrant;
        this.folder = folder;
    }

    /** Returns the near end's figures, if both ends succeed. Neither process outlives the call. */
    static Map<String, Double> run(Entrant entrant) throws TrialFailure, InterruptedException {
        // Later than the trial's own deadlines, whose messages say more.
        return run(entrant, entrant.trialIn(Path.of("")).longest().plusSeconds(10));
    }

    static Map<String, Double> run(Entrant entrant, Duration limit) throws TrialFailure, InterruptedException {
        try {
            var pair = new Pair(entrant, Files.createTempDirectory("tidegate-bench-"));
            var hook = new Thread(pair::end);
            Runtime.getRuntime().addShutdownHook(hook);
            try {
                pair.start();
                pair.await(limit);
                return pair.figures();
            } finally {
                pair.end();
                Runtime.getRuntime().removeShutdownHook(hook);
            }
        } catch (IOException e) {
            throw new TrialFailure(e.toString());
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Adding to an unbounded queue cannot fail.
    private synchronized void start() throws IOException, TrialFailure {
        if (ended) {
            throw new TrialFailure("the run was stopped");
        }
        Trial trial = entrant.trialIn(Files.createDirectory(folder.resolve("trial")));
        for (String side : SIDES) {
            var builder = new ProcessBuilder(command(side, trial))
                    .redirectOutput(folder.resolve(side + ".out").toFile())
                    .redirectError(folder.resolve(side + ".err").toFile());
            builder.environment().remove("TIDEGATE_ATTRS");
            builder.environment().put("TIDEGATE_KEY", key);
            builder.environment().put("FI_TCP_IFACE", "lo");
            Process process = builder.start();
            processes.put(side, process);
            process.onExit().thenRun(() -> exited.add(side));
        }
    }

    private List<String> command(String side, Trial trial) throws IOException, TrialFailure {
        List<String> command = new ArrayList<>();
        if (entrant.pinned()) {
            int core = Machine.twoCores().get(SIDES.indexOf(side));
            command.addAll(List.of("taskset", "-c", Integer.toString(core)));
        }
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(JVM_FLAGS);
        command.addAll(ownFlags());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Side.class.getName()));
        Stream.of(
                        side,
                        entrant.contender(),
                        trial.work(),
                        trial.mode(),
                        trial.bytes(),
                        trial.payload(),
                        trial.warmUp().toMillis(),
                        trial.measured().toMillis(),
                        trial.folder())
                .forEach(argument -> command.add(argument.toString()));
        return command;
    }

    /** Returns the contender's public constant {@code JVM_FLAGS}, a list, if it has one. */
    private List<String> ownFlags() throws TrialFailure {
        try {
            Object flags =
                    Class.forName(entrant.contender()).getField("JVM_FLAGS").get(null);
            return ((List<?>) flags).stream().map(String::valueOf).toList();
        } catch (NoSuchFieldException e) {
            return List.of();
        } catch (ReflectiveOperationException e) {
            throw new TrialFailure(e.toString());
        }
    }

    private void await(Duration limit) throws InterruptedException, TrialFailure, IOException {
        long deadline = System.nanoTime() + limit.toNanos();
        for (int left = SIDES.size(); left > 0; left--) {
            String side = exited.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (side == null) {
                throw new TrialFailure("killed after " + limit.toSeconds() + " s" + causes());
            }
            int status = Objects.requireNonNull(processes.get(side)).exitValue();
            if (status != 0) {
                if (left > 1) {
                    // The first to exit may only have noticed the other's failure.
                    exited.poll(500, TimeUnit.MILLISECONDS);
                }
                throw new TrialFailure("the " + side + " end exited with " + status + causes());
            }
        }
    }

    /** Returns what each end threw, or else the last thing that it said. */
    private String causes() throws IOException {
        var causes = new StringBuilder();
        for (String side : SIDES) {
            List<String> lines = (read(side + ".out") + read(side + ".err"))
                    .lines()
                    .filter(line -> !line.isBlank() && !FIGURE.matcher(line).matches())
                    .toList();
            List<String> thrown = lines.stream()
                    .map(THROWN::matcher)
                    .filter(Matcher::matches)
                    .map(match -> match.group(1))
                    .toList();
            if (!lines.isEmpty()) {
                String cause = thrown.isEmpty() ? lines.get(lines.size() - 1) : String.join(", from ", thrown);
                causes.append("; ").append(side).append(": ").append(cause.strip());
            }
        }
        return causes.toString();
    }

    private Map<String, Double> figures() throws IOException, TrialFailure {
        Map<String, Double> figures = new TreeMap<>();
        for (Matcher line = FIGURE.matcher(read("near.out")); line.find(); ) {
            try {
                figures.put(line.group(1), Double.valueOf(line.group(2)));
            } catch (NumberFormatException e) {
                throw new TrialFailure("it printed " + line.group() + ", which is no figure");
            }
        }
        return figures;
    }

    private String read(String file) throws IOException {
        return new String(Files.readAllBytes(folder.resolve(file)), UTF_8);
    }

    private synchronized void end() {
        if (ended) {
            return;
        }
        ended = true;
        try {
            for (Process process : processes.values()) {
                kill(process);
            }
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.deleteIfExists(file);
                }
            }
        } catch (IOException e) {
            System.err.println("cannot remove " + folder + ": " + e);
        } catch (InterruptedException e) {
            processes.values().forEach(Process::destroyForcibly);
            Thread.currentThread().interrupt();
        }
    }

    /** Asks first, so that the process can remove its shared memory. */
    private static void kill(Process process) throws InterruptedException {
        if (process.isAlive()) {
            List<ProcessHandle> descendants = process.descendants().toList();
            process.destroy();
            boolean gone = process.waitFor(EXITING.toMillis(), TimeUnit.MILLISECONDS);
            descendants.forEach(ProcessHandle::destroyForcibly);
            if (!gone) {
                process.destroyForcibly().waitFor(EXITING.toMillis(), TimeUnit.MILLISECONDS);
            }
        }
    }
}
