package io.tidegate.benchmarks.speed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What Linux says of the processors. */
public final class Machine {
    private Machine() {}

    static String describe() throws IOException {
        return field(Path.of("/proc/cpuinfo"), "model name").orElse(System.getProperty("os.arch"))
                + ", " + Runtime.getRuntime().availableProcessors() + " CPUs, "
                + System.getProperty("os.name") + " "
                + System.getProperty("os.version").replaceFirst("^(\\d+\\.\\d+).*", "$1")
                + ", Java " + System.getProperty("java.version");
    }

    /** The CPU time that has passed, and how much of it the host took from this guest. */
    public record Ticks(long all, long stolen) {
        public double stealSince(Ticks before) {
            return 100.0 * (stolen - before.stolen) / Math.max(1, all - before.all);
        }
    }

    public static Ticks ticks() throws IOException {
        // The columns after steal repeat time that is counted before it.
        long[] columns = Stream.of(
                        Files.readAllLines(Path.of("/proc/stat")).get(0).split(" +", -1))
                .skip(1)
                .limit(8)
                .mapToLong(Long::parseLong)
                .toArray();
        return new Ticks(LongStream.of(columns).sum(), columns[7]);
    }

    /** Returns two CPUs that this process may use, which are not threads of one core if there is a choice. */
    static List<Integer> twoCores() throws IOException, TrialFailure {
        List<Integer> allowed = field(Path.of("/proc/self/status"), "Cpus_allowed_list")
                .map(Machine::cpus)
                .orElse(List.of());
        if (allowed.size() < 2) {
            throw new TrialFailure("pinning needs Linux and two CPUs, and this process may use " + allowed);
        }
        int first = allowed.get(0);
        Path topology = Path.of("/sys/devices/system/cpu/cpu" + first + "/topology/thread_siblings_list");
        List<Integer> siblings = Files.exists(topology) ? cpus(Files.readString(topology)) : List.of(first);
        return List.of(
                first,
                allowed.stream()
                        .filter(cpu -> !siblings.contains(cpu))
                        .findFirst()
                        .orElse(allowed.get(1)));
    }

    /** Reads a list such as {@code 0-3,8}. */
    static List<Integer> cpus(String list) {
        List<Integer> cpus = new ArrayList<>();
        for (String range : list.strip().split(",", -1)) {
            String[] ends = range.split("-", -1);
            IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]))
                    .forEach(cpus::add);
        }
        return cpus;
    }

    private static Optional<String> field(Path file, String name) throws IOException {
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        return Files.readAllLines(file).stream()
                .filter(line -> line.startsWith(name))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst();
    }
}
