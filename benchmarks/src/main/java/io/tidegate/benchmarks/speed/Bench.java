package io.tidegate.benchmarks.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command: picks rows, measures them or reads them from files, and reports. */
@Command(
        name = "scripts/bench",
        description = "Measures Tidegate beside its peers, on loopback. See docs/reference/performance.md.",
        footer = {
            "%nscripts/bench --micro [JMH OPTION]... runs the codec and filter benchmarks.",
            "%nExit status: 0 if every row was measured, even if a target is missed; 1 if a contender failed or is"
                    + " unavailable; 2 for a bad option or file."
        },
        sortOptions = false)
public final class Bench implements Callable<Integer> {
    private static final int MOST_ROUNDS = 9;

    @Option(names = "--quick", description = "One round: about 10 minutes, not 30 or more.")
    private boolean quick;

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description =
                    "The most rounds for a row that is too close to call (9). Every row has 3, or N if that is less.")
    private @Nullable Integer rounds;

    @Option(names = "--only", paramLabel = "REGEX", description = "Only the rows in whose id this is found.")
    private Pattern only = Pattern.compile("");

    @Option(names = "--list", description = "List the rows, and measure nothing.")
    private boolean list;

    @Option(names = "--json", description = "Print JSON, with every round's figures, in place of the table.")
    private boolean json;

    @Option(names = "--markdown", paramLabel = "FILE", description = "Also write the table as Markdown.")
    private @Nullable Path markdown;

    @Option(names = "--chart", paramLabel = "FILE", description = "Also draw the ratios as SVG.")
    private @Nullable Path chart;

    @Option(
            names = "--from",
            paramLabel = "FILE",
            arity = "1..*",
            description = "Report what --json printed, with no new run. Later files replace rows of earlier ones.")
    private List<Path> from = new ArrayList<>();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private final PrintWriter out;
    private final PrintWriter err;

    private Bench(PrintWriter out, PrintWriter err) {
        this.out = out;
        this.err = err;
    }

    public static void main(String[] arguments) {
        System.exit(run(new PrintWriter(System.out, true, UTF_8), new PrintWriter(System.err, true, UTF_8), arguments));
    }

    static int run(PrintWriter out, PrintWriter err, String... arguments) {
        int status = new CommandLine(new Bench(out, err))
                .setOut(out)
                .setErr(err)
                .setExecutionExceptionHandler((e, command, parsed) -> {
                    err.println(command.getCommandName() + ": " + e.getMessage());
                    return 2;
                })
                .execute(arguments);
        out.flush();
        return status;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (list) {
            chosen(Catalogue.rows(), Row::id).forEach(row -> out.println(row.id() + ": " + row.entrants()));
            return 0;
        }
        checkWritable(markdown);
        checkWritable(chart);
        Report report = from.isEmpty() ? measure() : reread();
        out.print(json ? report.toJson() : Table.text(report));
        if (markdown != null) {
            Files.writeString(markdown, Table.markdown(report));
        }
        if (chart != null) {
            Files.writeString(chart, RatioChart.draw(report));
        }
        return report.count(Result.Verdict.FAILED) == 0 ? 0 : 1;
    }

    private Report measure() throws IOException, InterruptedException {
        int count = Objects.requireNonNullElse(rounds, quick ? 1 : MOST_ROUNDS);
        if (count < 1 || count > 1000) {
            throw new IllegalArgumentException("--rounds is " + count + ", and must be from 1 to 1000");
        }

        List<Row> rows = chosen(Catalogue.rows(), Row::id);
        return new Report(
                List.of(Machine.describe()),
                Rounds.run(rows, Math.min(count, Result.LEAD), count, Heat::run, err::println));
    }

    private Report reread() throws IOException {
        if (quick || rounds != null) {
            throw new IllegalArgumentException("--from measures nothing, so it takes neither --quick nor --rounds");
        }
        Report saved = Report.read(from);
        List<String> order = Catalogue.rows().stream().map(Row::id).toList();
        List<Result> rows = new ArrayList<>(chosen(saved.rows(), Result::id));
        rows.sort(Comparator.comparingInt(row -> order.contains(row.id()) ? order.indexOf(row.id()) : order.size()));
        return new Report(saved.machines(), rows);
    }

    private <T> List<T> chosen(List<T> rows, Function<T, String> id) {
        List<T> chosen =
                rows.stream().filter(row -> only.matcher(id.apply(row)).find()).toList();
        if (chosen.isEmpty()) {
            throw new IllegalArgumentException("no row's id matches '" + only + "'; see --list");
        }
        return chosen;
    }

    /** Finds out before the run, not a quarter of an hour later. */
    private static void checkWritable(@Nullable Path file) throws IOException {
        if (file == null) {
            return;
        }
        Path folder = file.toAbsolutePath().getParent();
        if (folder == null
                || Files.isDirectory(file)
                || !Files.isDirectory(folder)
                || !Files.isWritable(Files.exists(file) ? file : folder)) {
            throw new IOException("cannot write " + file + "; name a file in a folder that exists and is writable");
        }
    }
}
