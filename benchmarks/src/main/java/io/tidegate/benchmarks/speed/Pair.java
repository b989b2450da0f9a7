package io.tidegate.benchmarks.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.benchmarks.trial.Side;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Turns;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The two processes of one trial. The calling thread runs it, and a shutdown hook may end it, under its lock. */
final class Pair implements AutoCloseable {
    /** The young generation is touched in advance, so that no trial pays for page faults, and modest, to start fast. */
    private static final List<String> TUNED_FLAGS = List.of(
            "-Xms256m",
            "-Xmn128m",
            "-Xmx2g",
            "-XX:+AlwaysPreTouch",
            "-XX:+UseParallelGC",
            "-XX:+UseTransparentHugePages",
            "-XX:MaxDirectMemorySize=4g");

    /** These change no speed. A killed JVM would leave its counters' file behind. */
    private static final List<String> COMMON_FLAGS = List.of("-XX:-UsePerfData", "--enable-native-access=ALL-UNNAMED");

    private static final List<String> SIDES = List.of("far", "near");
    private static final Pattern FIGURE = Pattern.compile("^([\\w.-]+)=(\\S+)$", Pattern.MULTILINE);
    private static final Pattern THROWN = Pattern.compile("^(?:Exception in thread \"main\"|Caused by:) (.*)");
    private static final Duration EXITING = Duration.ofSeconds(2);

    private final Entrant entrant;
    private final Path folder;
    private final String key = UUID.randomUUID().toString();
    private final Map<String, Process> processes = new LinkedHashMap<>();
    private final Thread hook = new Thread(this::end);

    /** The sides that have exited, and the near end's requests for turns. */
    private final BlockingQueue<String> news = new LinkedBlockingQueue<>();

    private final Queue<String> nearLines = new ConcurrentLinkedQueue<>();
    private @Nullable LossyHost host;
    private int exits;
    private boolean ended;

    Pair(Entrant entrant) throws IOException {
        this.entrant = entrant;
        folder = Files.createTempDirectory("tidegate-bench-");
        Runtime.getRuntime().addShutdownHook(hook);
    }

    /** Lets the processes run until they ask for another turn, stops them and returns true; or until both have exited. */
    boolean runTurn(Duration limit) throws IOException, InterruptedException, TrialFailure {
        Process near = processes.get("near");
        if (near == null) {
            start();
        } else {
            signal("CONT");
            near.getOutputStream().write('\n');
            near.getOutputStream().flush();
        }
        boolean asks = await(limit);
        if (asks) {
            signal("STOP");
        }
        return asks;
    }

    /** Ends both processes. */
    @Override
    public void close() {
        end();
        Runtime.getRuntime().removeShutdownHook(hook);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Adding to an unbounded queue cannot fail.
    private synchronized void start() throws IOException, TrialFailure {
        if (ended) {
            throw new TrialFailure("the run was stopped");
        }
        host = entrant.isLossy() ? new LossyHost() : null;
        Trial trial = entrant.trialIn(Files.createDirectory(folder.resolve("trial")));
        for (String side : SIDES) {
            var builder = new ProcessBuilder(command(side, trial))
                    .redirectError(folder.resolve(side + ".err").toFile());
            if (side.equals("far")) {
                builder.redirectErrorStream(true)
                        .redirectOutput(folder.resolve("far.err").toFile());
            }
            builder.environment().remove("TIDEGATE_ATTRS");
            builder.environment().put("TIDEGATE_KEY", key);
            builder.environment().put("FI_TCP_IFACE", "lo");
            Process process = builder.start();
            processes.put(side, process);
            if (side.equals("far")) {
                process.onExit().thenRun(() -> news.add(side));
            } else {
                new Thread(() -> follow(process)).start();
            }
        }
    }

    private void follow(Process near) {
        try {
            near.inputReader(UTF_8).lines().forEach(line -> {
                if (line.equals(Turns.REQUEST)) {
                    news.add(line);
                } else {
                    nearLines.add(line);
                }
            });
        } catch (UncheckedIOException killed) {
            // Ending a process closes its output.
        }
        near.onExit().join();
        news.add("near");
    }

    private synchronized void signal(String name) throws IOException, InterruptedException {
        var kill = new ProcessBuilder("sh", "-c", "kill -s " + name + " \"$@\"", "sh");
        processes.values().stream()
                .filter(Process::isAlive)
                .forEach(process -> kill.command().add(Long.toString(process.pid())));
        kill.redirectError(ProcessBuilder.Redirect.DISCARD).start().waitFor();
    }

    private List<String> command(String side, Trial trial) throws IOException, TrialFailure {
        List<String> command = new ArrayList<>(host == null ? List.of() : host.entry());
        if (entrant.pinned()) {
            int core = Machine.twoCores().get(SIDES.indexOf(side));
            command.addAll(List.of("taskset", "-c", Integer.toString(core)));
        }
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(COMMON_FLAGS);
        command.addAll(entrant.tuned() ? TUNED_FLAGS : List.of());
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

    private boolean await(Duration limit) throws InterruptedException, TrialFailure, IOException {
        long deadline = System.nanoTime() + limit.toNanos();
        while (exits < SIDES.size()) {
            String side = news.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            if (side == null) {
                throw new TrialFailure("killed after " + limit.toSeconds() + " s" + causes());
            } else if (side.equals(Turns.REQUEST)) {
                return true;
            }
            exits++;
            int status = Objects.requireNonNull(processes.get(side)).exitValue();
            if (status != 0) {
                if (exits < SIDES.size()) {
                    // The first to exit may only have noticed the other's failure.
                    news.poll(500, TimeUnit.MILLISECONDS);
                }
                throw new TrialFailure("the " + side + " end exited with " + status + causes());
            }
        }
        return false;
    }

    /** Returns what each end threw, or else the last thing that it said. */
    private String causes() throws IOException {
        var causes = new StringBuilder();
        for (String side : SIDES) {
            List<String> lines = ((side.equals("near") ? nearOutput() : "") + read(side + ".err"))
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

    /** Returns what the near end measured, once both have exited. */
    Map<String, Double> figures() throws TrialFailure {
        Map<String, Double> figures = new TreeMap<>();
        for (Matcher line = FIGURE.matcher(nearOutput()); line.find(); ) {
            try {
                figures.put(line.group(1), Double.valueOf(line.group(2)));
            } catch (NumberFormatException e) {
                throw new TrialFailure("it printed " + line.group() + ", which is no figure");
            }
        }
        return figures;
    }

    private String nearOutput() {
        return String.join("\n", nearLines) + "\n";
    }

    private String read(String file) throws IOException {
        return new String(Files.readAllBytes(folder.resolve(file)), UTF_8);
    }

    private synchronized void end() {
        if (ended) {
            return;
        }
        ended = true;
        if (host != null) {
            host.close();
        }
        try {
            signal("CONT");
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
