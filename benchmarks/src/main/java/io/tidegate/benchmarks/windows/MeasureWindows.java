package io.tidegate.benchmarks.windows;

import static io.tidegate.benchmarks.windows.Text.format;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The process on the producer's host: runs the measurements, and reports them. */
@Command(
        name = "scripts/measure-windows",
        description = "Measures what staging does to a foreground exchange on a shaped link. See docs/windows.md.",
        footer = {
            "%nLINK_TBF and LINK_CONGESTION replace the link's tbf parameters and TCP's congestion control.",
            "Exit status: 0 if every target is met, 1 if one is missed, 2 if it cannot measure."
        },
        showDefaultValues = true,
        sortOptions = false)
public final class MeasureWindows implements Callable<Integer> {
    private static final int COUNTED_PERIODS_PER_ROUND = 3;

    private enum Part {
        ALL,
        LATENCY,
        COUNTERS
    }

    @Option(names = "--part", description = "all, latency or counters.")
    private Part part = Part.ALL;

    @Option(
            names = "--transport",
            description = "socket or fabric. By default latency uses socket, and counters use both.")
    private @Nullable Transport transport;

    @Option(names = "--rounds", description = "How long to measure; a round of both parts takes about 8 s.")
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
        System.out.println("Link: " + link + "\nWindows: " + Cycle.SCHEDULE + "\n");
        var chart = new Chart();
        List<Verdict> verdicts = new ArrayList<>();
        List<Crossings> crossings = new ArrayList<>();
        try (var other = new OtherHost(namespace, address)) {
            // This part goes first, so that a missing libfabric is reported at once.
            if (part != Part.LATENCY) {
                for (Transport each : transport == null ? List.of(Transport.values()) : List.of(transport)) {
                    crossings.add(Crossings.measure(other, each, device, rounds * COUNTED_PERIODS_PER_ROUND));
                }
            }
            if (part != Part.COUNTERS) {
                var result = Interference.measure(other, transport == null ? Transport.SOCKET : transport, rounds);
                printTable(result);
                chart.add(result);
                verdicts.addAll(Verdict.on(result));
            }
        }
        if (!crossings.isEmpty()) {
            chart.add(crossings);
            crossings.forEach(each -> verdicts.add(Verdict.on(each)));
        }
        verdicts.forEach(System.out::println);
        Files.writeString(chartFile, chart.toSvg("Link: " + link + ". Halos of " + PlainSocket.HALO / 1024 + " KiB."));
        System.out.println("\nChart: " + chartFile);
        return verdicts.stream().allMatch(Verdict::met) ? 0 : 1;
    }

    private static void printTable(Interference.Result result) {
        System.out.println(format(
                "Staging on %s. Plain TCP carries %.2f MB/s. Times are in ms.\n",
                result.transport().label, result.goodput() / 1e6));
        System.out.println("mode         exchanges     p50     p99     max  first p50  first max    MB/s  capacity");
        result.tallies()
                .forEach((mode, tally) -> System.out.println(format(
                        "%-12s %9d %7.3f %7.3f %7.3f %10.3f %10.3f %7.2f%s",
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
                "\n%d holds took effect in: p50 %.2f, max %.2f\n",
                holds.count(), holds.percentile(50), holds.percentile(100)));
    }
}
