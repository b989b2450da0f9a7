package io.tidegate.benchmarks.windows;

import static io.tidegate.benchmarks.windows.Text.format;

import io.tidegate.benchmarks.speed.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The process on the producer's host: runs the measurements, and reports them. */
@Command(
        name = "scripts/measure-windows",
        description = "Measures what staging does to an exchange on a shaped link. See docs/reference/performance.md.",
        footer = {
            "%nLINK_TBF and LINK_CONGESTION replace the link's tbf parameters and TCP's congestion control.",
            "Exit status: 0 if every target is met, 1 if one is missed, 2 if it cannot measure, 3 if the machine was too disturbed to judge."
        },
        showDefaultValues = true,
        sortOptions = false)
public final class MeasureWindows implements Callable<Integer> {
    private static final int COUNTED_PERIODS_PER_ROUND = 3;

    private enum Part {
        ALL,
        LATENCY,
        COUNTERS,
        FAR
    }

    @Option(names = "--part", description = "all, latency, counters or far.")
    private Part part = Part.ALL;

    @Option(
            names = "--transport",
            description = "socket or fabric. By default latency uses socket, and counters use both.")
    private @Nullable Transport transport;

    @Option(names = "--rounds", description = "How long to measure; a round of all parts takes about 14 s.")
    private int rounds = 8;

    @Option(names = "--chart", paramLabel = "FILE", description = "Where to write the SVG.")
    private Path chartFile = Path.of("target", "windows.svg");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Option(names = "--stager-namespace", required = true, hidden = true)
    private Path namespace = Path.of("");

    @Option(names = "--stager-address", required = true, hidden = true)
    private String address = "";

    @Option(names = "--far-address", required = true, hidden = true)
    private String farAddress = "";

    @Option(names = "--far-device", required = true, hidden = true)
    private String farDevice = "";

    @Option(names = "--device", required = true, hidden = true)
    private String device = "";

    @Option(names = "--link", required = true, hidden = true)
    private String link = "";

    private MeasureWindows() {}

    /** Takes the user's options, after those with which the script describes the link. */
    public static void main(String[] args) {
        System.exit(new CommandLine(new MeasureWindows())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((e, command, parsed) -> {
                    System.err.println(command.getCommandName() + ": cannot measure: " + e);
                    return 2;
                })
                .execute(args));
    }

    @Override
    public Integer call() throws IOException {
        if (rounds < 1 || rounds > 1000) {
            throw new IllegalArgumentException("--rounds is " + rounds + ", and must be from 1 to 1000");
        }
        Files.createDirectories(
                Objects.requireNonNull(chartFile.toAbsolutePath().getParent()));
        System.out.println("Link: " + link + "\nWindows: " + Timetable.JOB.settings() + "\n");
        var chart = new Chart();
        List<Verdict> verdicts = new ArrayList<>();
        List<Crossings> crossings = new ArrayList<>();
        Optional<String> disturbance = Optional.empty();
        try (var other = new OtherHost(namespace, address)) {
            // This part goes first, so that a missing libfabric is reported at once.
            if (part == Part.ALL || part == Part.COUNTERS) {
                for (Transport each : transports()) {
                    crossings.add(
                            Crossings.measure(other, each, Timetable.JOB, device, rounds * COUNTED_PERIODS_PER_ROUND));
                }
            }
            if (part == Part.ALL || part == Part.LATENCY) {
                Machine.Ticks before = Machine.ticks();
                var result = Interference.measure(other, transport == null ? Transport.SOCKET : transport, rounds);
                disturbance = Verdict.disturbance(Machine.ticks().stealSince(before), result.of(Mode.NONE).exchanges);
                printTable(result);
                chart.add(result);
                verdicts.addAll(Verdict.on(result));
            }
        }
        if (part == Part.ALL || part == Part.FAR) {
            measureFar(crossings, verdicts);
        }
        if (!crossings.isEmpty()) {
            chart.add(crossings);
            crossings.forEach(each -> verdicts.add(Verdict.on(each)));
        }
        verdicts.forEach(System.out::println);
        Files.writeString(chartFile, chart.toSvg("Link: " + link + ". Halos of " + PlainSocket.HALO / 1024 + " KiB."));
        System.out.println("\nChart: " + chartFile);
        disturbance.ifPresent(System.out::println);
        return disturbance.isPresent() ? 3 : verdicts.stream().allMatch(Verdict::met) ? 0 : 1;
    }

    private void measureFar(List<Crossings> crossings, List<Verdict> verdicts) throws IOException {
        try (var other = new OtherHost(namespace, farAddress);
                var plain = other.connectForeground()) {
            plain.goodput(); // This one has the slow start in it.
            double goodput = Math.max(plain.goodput(), plain.goodput());
            for (Transport each : transports()) {
                Crossings far = Crossings.measure(
                        other, each, Timetable.LONG_LINK, farDevice, rounds * COUNTED_PERIODS_PER_ROUND);
                crossings.add(far);
                verdicts.add(Verdict.onUse(
                        far.label(),
                        far.bytesPerOpenSecond() / goodput,
                        format("the windows' capacity, at %.1f MB/s,", goodput / 1e6),
                        85));
            }
        }
    }

    private List<Transport> transports() {
        return transport == null ? List.of(Transport.values()) : List.of(transport);
    }

    private static void printTable(Interference.Result result) {
        System.out.println(format(
                "Staging on %s. Plain TCP carries %.2f MB/s. Times are in ms.\n",
                result.transport().label, result.goodput() / 1e6));
        System.out.println("mode         exchanges     p50     p99     max  first p50  first max    MB/s  capacity");
        result.tallies()
                .forEach((mode, tally) -> System.out.println(format(
                        "%-14s %7d %7.3f %7.3f %7.3f %10.3f %10.3f %7.2f%s",
                        mode.label,
                        tally.exchanges.count(),
                        tally.exchanges.percentile(50),
                        tally.exchanges.percentile(99),
                        tally.exchanges.percentile(100),
                        tally.firsts.percentile(50),
                        tally.firsts.percentile(100),
                        tally.bytesPerSecond() / 1e6,
                        Mode.SCHEDULED.contains(mode)
                                ? format(" %8.1f%%", 100 * tally.capacityUsed(result.goodput()))
                                : "")));
        Samples holds = result.of(Mode.HOLD).holds;
        System.out.println(format(
                "\n%d holds took effect in: p50 %.3f, p75 %.3f, max %.2f\n",
                holds.count(), holds.percentile(50), holds.percentile(75), holds.percentile(100)));
    }
}
