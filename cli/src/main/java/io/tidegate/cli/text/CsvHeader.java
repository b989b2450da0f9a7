package io.tidegate.cli.text;

import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.text.CsvRows.Outline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the header and the separator from the first rows. An instance lives within one call. */
final class CsvHeader {
    static final String SEPARATORS = "\t;,|";

    static final int ROWS_SEEN = 32;
    private static final String NO_HEADER = "; add a header, or name the columns with --columns A,B";
    private static final int LINES_SEEN = 10_000;
    private static final Duration PATIENCE = Duration.ofMillis(100);

    /** The first line with which Excel is told the separator. */
    private static final Pattern DECLARATION = Pattern.compile("\"?sep=([^\"])\"?");

    private static final Pattern JSON_MEMBER = Pattern.compile("[^\"]\"\\s*:\\s*[-\\d\"\\[{tfn]|^[^{]*}\\s*$");

    private final Source source;
    private final CsvRows input;
    private final CsvOptions options;
    private final List<Outline> seen = new ArrayList<>();
    private final List<Boolean> afterEmpty = new ArrayList<>();
    private String separators = SEPARATORS;

    private CsvHeader(Source source, CsvRows input, CsvOptions options) {
        this.source = source;
        this.input = input;
        this.options = options;
    }

    /** Returns the separator, and leaves {@code input} at the header; or returns null if all rows are empty. */
    static @Nullable Character find(Source source, CsvRows input, CsvOptions options) {
        return new CsvHeader(source, input, options).find();
    }

    private @Nullable Character find() {
        long given = options.headerLine();
        input.skipTo(given);
        look();
        if (given > 0 && (seen.isEmpty() || seen.get(0).line != given)) {
            throw source.fault(given, "--header-line names this line, but it holds no column names");
        } else if (seen.isEmpty()) {
            return null;
        }
        int header = choose();
        if (given == 0 && options.columns().isEmpty()) {
            refuseJson(header);
            refuseDoubtful(header);
        }
        long line = seen.get(header).line;
        List<Character> fitting = separatorsOf(header);
        if (fitting.size() > 1) {
            throw source.fault(
                    line,
                    "both '" + fitting.get(0) + "' and '" + fitting.get(1) + "' could separate the columns;"
                            + " put the names in quotes, or add a first line such as sep=" + fitting.get(0));
        }
        if (header > 0) {
            Messages.say(source.at(line, "taking this line for the header, and what is above it for a title"));
        }
        input.rewind(line);
        return fitting.get(0);
    }

    /** Waits for a header and one row, and takes as many more as come promptly. */
    private void look() {
        boolean gap = false;
        long deadline = 0;
        for (int count = 0; count < LINES_SEEN && seen.size() < ROWS_SEEN; count++) {
            if (seen.size() >= 2 && !input.isReady(deadline) && choose() < seen.size() - 1) {
                return;
            }
            Outline row = input.outline(separators);
            if (row == null) {
                return;
            }
            Matcher declaration = DECLARATION.matcher(row.text());
            if (seen.isEmpty() && declaration.matches()) {
                separators = declaration.group(1);
            } else if (row.isEmpty(seen.isEmpty() || seen.get(0).text().startsWith("\""))) {
                gap = true;
            } else {
                seen.add(row);
                afterEmpty.add(gap);
                gap = false;
                if (seen.size() == 2) {
                    deadline = System.nanoTime() + PATIENCE.toNanos();
                }
            }
        }
        if (seen.isEmpty()) {
            throw source.fault(LINES_SEEN, "there is no header so far; name its line with --header-line");
        }
    }

    /** The first row that is no title, unless an empty row sets it and its like apart from a wider table. */
    private int choose() {
        if (options.headerLine() > 0 || !options.columns().isEmpty()) {
            return 0;
        }
        int first = -1;
        int widest = 0;
        for (int i = 0; i < seen.size(); i++) {
            CsvRow row = row(i);
            if (first < 0) {
                first = isTitle(i) ? -1 : i;
            } else if (afterEmpty.get(i)
                    && row.filled() > widest
                    && numberIn(row) == null
                    && widthOfNext(i) == row.width()) {
                return i;
            }
            widest = first < 0 ? 0 : Math.max(widest, row.filled());
        }
        return Math.max(first, 0);
    }

    private boolean isTitle(int index) {
        CsvRow row = row(index);
        boolean comment = row.text().startsWith("#")
                && index + 1 < seen.size()
                && (widthOfNext(index) != row.width()
                        || seen.get(index + 1).text().startsWith("# "));
        return comment || row.filled() == (row.cells().get(0).isEmpty() ? 0 : 1);
    }

    private void refuseJson(int header) {
        // Any text passes for a single column, so there every row counts.
        int rows = row(header).width() == 1 ? seen.size() : Math.min(header + 2, seen.size());
        for (int i = 0; i < rows; i++) {
            Outline row = seen.get(i);
            CsvRow cells = row(i);
            boolean broken = i <= header
                    && cells.hasBareCell()
                    && JSON_MEMBER.matcher(row.text()).find();
            if (broken || row.text().strip().equals("[") || CsvRows.startsAsJson(row.text())) {
                throw source.fault(
                        seen.get(0).line,
                        "the input looks like JSON, but starts with "
                                + Cells.show(seen.get(0).text())
                                + ", not with an object or an array; if it is CSV, name the header with --header-line");
            }
        }
    }

    private void refuseDoubtful(int header) {
        CsvRow row = row(header);
        String number = numberIn(row);
        if (number != null) {
            throw doubt(row, "expected column names, but found the number " + number + NO_HEADER);
        }
        char separator = separatorsOf(header).get(0);
        List<CsvRow> below = seen.subList(header + 1, seen.size()).stream()
                .map(outline -> input.split(outline, separator))
                .toList();
        String value = FirstRow.valueIn(row, below);
        if (value != null) {
            throw doubt(row, "expected column names, but " + Cells.show(value) + " looks like a value" + NO_HEADER);
        }
        if (header == seen.size() - 1 && (header > 0 || row.width() == 1)) {
            throw doubt(row, Cells.show(row.text()) + " is neither a JSON object nor a CSV header with rows below it");
        }
        if (header + 2 < seen.size() && (afterEmpty.get(header + 1) || row.width() == 1)) {
            CsvRow next = below.get(0);
            boolean names =
                    next.filled() >= row.filled() && next.cells().stream().noneMatch(DecimalMark::isNumber);
            CsvRow third = below.get(1);
            if (names
                    && next.quoted().isEmpty()
                    && !next.text().equals(Cells.NULL)
                    && third.hasBareCell()
                    && numberIn(third) != null) {
                throw doubt(
                        row,
                        "this may be a title above a header on line " + next.line() + "; if so, give --header-line "
                                + next.line());
            }
        }
    }

    private InputException doubt(CsvRow row, String cause) {
        return source.fault(row.line(), cause + " (--header-line " + row.line() + " takes this line for the header)");
    }

    private static @Nullable String numberIn(CsvRow row) {
        boolean quotesMeanText = row.hasBareCell();
        for (int i = 0; i < row.width(); i++) {
            if (!(quotesMeanText && row.quoted().get(i))
                    && DecimalMark.isNumber(row.cells().get(i))) {
                return row.cells().get(i);
            }
        }
        return null;
    }

    private CsvRow row(int index) {
        return input.split(seen.get(index), separatorsOf(index).get(0));
    }

    private int widthOfNext(int index) {
        return index + 1 == seen.size()
                ? 0
                : input.split(seen.get(index + 1), separatorsOf(index).get(0)).width();
    }

    /** Returns what could separate a row's cells, the likeliest first. The rows below rule out what they lack. */
    private List<Character> separatorsOf(int index) {
        Outline row = seen.get(index);
        List<Character> present = separators
                .chars()
                .filter(c -> row.count(c) > 0)
                .mapToObj(c -> (char) c)
                .sorted(Comparator.comparingLong(c -> -row.count(c)))
                .toList();
        if (present.isEmpty()) {
            char usual = options.decimal() == DecimalMark.COMMA ? ';' : ',';
            return List.of(separators.length() == 1 ? separators.charAt(0) : usual);
        } else if (present.contains('\t')) {
            // A name may hold any of the others.
            return List.of('\t');
        }
        for (Outline below : seen.subList(index + 1, seen.size())) {
            List<Character> fitting =
                    present.stream().filter(c -> below.count(c) == row.count(c)).toList();
            present = fitting.isEmpty() ? present : fitting;
        }
        return present;
    }
}
