package io.tidegate.benchmarks.speed;

import static java.util.stream.Collectors.joining;

import io.tidegate.benchmarks.speed.Result.Verdict;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A report as text for a terminal, or as Markdown. */
final class Table {
    private static final List<String> HEADINGS =
            List.of("Mode", "Unit", "Tidegate", "Peer", "Peer's figure", "Ratio", "Target", "Verdict");

    private Table() {}

    /** Rows go by their ids here, which are short, and are what {@code --only} takes. */
    static String text(Report report) {
        List<List<String>> lines = new ArrayList<>(List.of(line("Row", HEADINGS)));
        report.rows().forEach(row -> lines.add(line(row.id(), cells(row))));
        int[] widths = new int[HEADINGS.size() + 1];
        for (List<String> line : lines) {
            for (int i = 0; i < widths.length; i++) {
                widths[i] = Math.max(widths[i], line.get(i).length());
            }
        }
        var text = new StringBuilder();
        for (List<String> line : lines) {
            var padded = new StringBuilder();
            for (int i = 0; i < widths.length; i++) {
                padded.append(line.get(i))
                        .append(" ".repeat(widths[i] - line.get(i).length() + 2));
            }
            text.append(padded.toString().stripTrailing()).append('\n');
        }
        return text + notes(report);
    }

    static String markdown(Report report) {
        var text = new StringBuilder(markdown(line("Work", HEADINGS)));
        text.append("|---".repeat(HEADINGS.size() + 1)).append("|\n");
        report.rows().forEach(row -> text.append(markdown(line(row.work(), cells(row)))));
        return text + notes(report);
    }

    /** Returns three significant digits, down to thousandths. */
    static String number(double value) {
        if (!Double.isFinite(value)) {
            return Double.toString(value);
        }
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
        return rounded.setScale(3, RoundingMode.HALF_UP).stripTrailingZeros().toPlainString();
    }

    static String target(Result row) {
        Target target = row.target();
        return target == null
                ? ""
                : target.kind().sign + " " + number(target.bound()) + (row.peer() == null ? "" : "×");
    }

    private static String markdown(List<String> cells) {
        return cells.stream().collect(joining(" | ", "| ", " |\n"));
    }

    private static List<String> line(String first, List<String> rest) {
        List<String> line = new ArrayList<>(rest);
        line.add(0, first);
        return line;
    }

    private static List<String> cells(Result row) {
        Series peer = row.peer();
        return List.of(
                row.mode(),
                row.unit(),
                spread(row.ours().spread(), ""),
                peer == null ? "" : peer.contender(),
                peer == null ? "" : spread(peer.spread(), ""),
                peer == null ? "" : spread(row.ratio(), "×"),
                target(row),
                row.verdict() == Verdict.NO_TARGET ? "" : Entrant.lower(row.verdict()));
    }

    private static String spread(@Nullable Spread spread, String suffix) {
        if (spread == null) {
            return "-";
        }
        String least = number(spread.least());
        String most = number(spread.most());
        return number(spread.median()) + suffix + (least.equals(most) ? "" : " (" + least + "–" + most + ")");
    }

    private static String notes(Report report) {
        IntSummaryStatistics rounds = report.rows().stream()
                .mapToInt(row -> row.ours().rounds().size())
                .filter(count -> count > 0)
                .summaryStatistics();
        var notes = new StringBuilder("\nTargets: " + report.count(Verdict.MET) + " met, ");
        notes.append(report.count(Verdict.LEVEL)).append(" level, ");
        notes.append(report.count(Verdict.MISSED)).append(" missed.");
        if (rounds.getMax() == 1) {
            notes.append(" One round only.");
        } else if (rounds.getCount() > 0) {
            String fewest = rounds.getMin() == rounds.getMax() ? "" : rounds.getMin() + " to ";
            notes.append(" Medians of " + fewest + rounds.getMax() + " rounds, with the least and the most.");
        }
        notes.append("\nMachine: ").append(String.join("; ", report.machines())).append(".\n");
        List<Conditions> heats = report.rows().stream()
                .flatMap(row -> row.conditions().stream())
                .distinct()
                .toList();
        if (!heats.isEmpty()) {
            notes.append("Steal time: ")
                    .append(spread(
                            Spread.of(heats.stream().map(Conditions::steal).toList()), "%"))
                    .append(". Cache-line bounce: ")
                    .append(spread(
                            Spread.of(heats.stream().map(Conditions::bounce).toList()), " ns"))
                    .append(".\n");
        }
        report.rows().stream()
                .flatMap(row -> row.failures().stream())
                .distinct()
                .forEach(failure -> notes.append('\n').append(failure).append('\n'));
        return notes.toString();
    }
}
