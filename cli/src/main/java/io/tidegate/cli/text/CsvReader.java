package io.tidegate.cli.text;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.text.CsvOptions.OnTotals;
import io.tidegate.cli.text.TotalsRows.Verdict;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads one event from each row of a table. A row goes by way of JSON, so that both give the same formats and keep the
 * same digits. It belongs to the thread that reads.
 */
final class CsvReader implements EventReader {
    /** How many characters, and on a pipe how long, to look ahead for a number that shows the decimal mark. */
    private static final int LOOK_AHEAD = 1 << 20;

    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final Source source;
    private final CsvRows rows;
    private final char separator;
    private final @Nullable CsvRow header;
    private final boolean headerHasBareCell;
    private final List<String> names = new ArrayList<>();
    private final Deque<CsvRow> ahead = new ArrayDeque<>();
    private final BitSet withNumbers = new BitSet();
    private final BitSet reported = new BitSet();
    private final Map<Integer, String> firstTexts = new HashMap<>();
    private final boolean markGiven;
    private final OnTotals onTotals;
    private final TotalsRows totals;
    private boolean skippedTotals;
    private @Nullable DecimalMark mark;
    private String markShownBy = "";
    private int firstWidth;
    private long line;

    CsvReader(Source source, CsvOptions options) {
        this.source = source;
        rows = new CsvRows(source);
        mark = options.decimal();
        markGiven = mark != null;
        Character found = CsvHeader.find(source, rows, options);
        separator = found == null ? ',' : found;
        boolean named = !options.columns().isEmpty();
        header = found == null
                ? null
                : named ? new CsvRow(0, "", options.columns(), new BitSet()) : rows.next(separator);
        headerHasBareCell = !named && header != null && header.hasBareCell();
        if (header != null) {
            readNames(header);
        }
        onTotals = options.onTotals();
        totals = new TotalsRows(names.size());
    }

    @Override
    public @Nullable DynamicEvent next() {
        while (header != null) {
            CsvRow row = ahead.isEmpty() ? rows.next(separator) : ahead.remove();
            if (row == null) {
                break;
            }
            if (row.filled() > 0 || (headerHasBareCell && !row.quoted().isEmpty())) {
                line = row.line();
                checkShape(row, header);
                @Nullable String[] values = new String[Math.min(row.width(), names.size())];
                for (int i = 0; i < values.length; i++) {
                    values[i] =
                            isMarkedAsText(row, i) ? null : literal(row.cells().get(i), row);
                }
                if (onTotals == OnTotals.KEEP || !skipAsTotals(row, values)) {
                    return event(row, values);
                }
            }
        }
        return null;
    }

    @Override
    public InputException fault(String cause) {
        return source.fault(line, cause);
    }

    private void readNames(CsvRow row) {
        Map<String, Integer> columns = new HashMap<>();
        for (String cell : row.cells()) {
            String name = Cells.unguard(cell);
            names.add(name);
            Integer earlier = columns.put(name, names.size());
            if (earlier != null && !name.isEmpty()) {
                throw source.fault(
                        row.line(),
                        "columns " + earlier + " and " + names.size() + " are both named " + Cells.show(name)
                                + "; rename one, or name another line with --header-line");
            }
        }
    }

    private void checkShape(CsvRow row, CsvRow top) {
        int width = row.width();
        if (names.size() > 1 && row.text().equals(top.text())) {
            throw fault("this repeats the header, as when files are joined; remove it");
        }
        if (firstWidth == 0) {
            firstWidth = width;
        }
        // A separator may end the header or every row, but one more in a single row may have shifted its cells.
        boolean fits = width <= names.size()
                ? isEmptyFrom(names, width)
                : width == firstWidth && isEmptyFrom(row.cells(), names.size());
        if (!fits) {
            throw fault("has " + Messages.count(width, "cell") + ", but "
                    + (top.line() == 0 ? "--columns" : "the header on line " + top.line()) + " has " + names.size()
                    + "; "
                    + (width > names.size()
                            ? "put cells that hold '" + separator + "' in quotes"
                            : "add the missing cells")
                    + ", or name the right header with --header-line");
        }
    }

    private static boolean isEmptyFrom(List<String> cells, int from) {
        return from == cells.size()
                || cells.subList(from, cells.size()).stream().allMatch(String::isEmpty);
    }

    private boolean skipAsTotals(CsvRow row, @Nullable String[] values) {
        Verdict verdict = totals.judge(row, values, headerHasBareCell);
        if (verdict == Verdict.DOUBTFUL && onTotals == OnTotals.DECIDE) {
            throw fault(
                    Cells.show(row.text())
                            + " may be a row of totals; give --totals skip to leave such rows out, or --totals keep to publish them");
        }
        if (verdict != Verdict.DATA && !skippedTotals) {
            skippedTotals = true;
            Messages.say(source.at(line, "skipping this row of totals, and any others; --totals keep publishes them"));
        }
        return verdict != Verdict.DATA;
    }

    private DynamicEvent event(CsvRow row, @Nullable String[] values) {
        var json = new StringBuilder("{");
        for (int i = 0; i < values.length; i++) {
            String cell = row.cells().get(i);
            if (!names.get(i).isEmpty()) {
                appendText(json.append(json.length() > 1 ? "," : ""), names.get(i));
                appendValue(json.append(':'), row, i, values[i]);
            } else if (!cell.isEmpty()) {
                throw fault("column " + (i + 1) + " holds " + Cells.show(cell)
                        + ", but has no name in the header; give it one, or name the right header with --header-line");
            }
        }
        try {
            return DynamicEvent.fromJson(json.append('}').toString());
        } catch (FormatException e) {
            throw fault("the row does not fit in an event: " + e.getMessage());
        }
    }

    private void appendValue(StringBuilder json, CsvRow row, int column, @Nullable String value) {
        String cell = row.cells().get(column);
        if (!isMarkedAsText(row, column) && !reported.get(column)) {
            reportIfMixed(column, cell, value);
        }
        if (value == null) {
            appendText(json, Cells.unguard(cell));
        } else {
            json.append(value);
        }
    }

    /** Text among numbers may be meant, or may be a row of units, or a number in a form such as (3.25). */
    private void reportIfMixed(int column, String cell, @Nullable String value) {
        if (value == null && !cell.startsWith("'")) {
            firstTexts.computeIfAbsent(column, unused -> Cells.show(cell) + " on line " + line);
        } else if (value != null && Cells.isJsonNumber(value)) {
            withNumbers.set(column);
        }
        if (withNumbers.get(column) && firstTexts.containsKey(column)) {
            reported.set(column);
            Messages.say(source.at(
                    line,
                    "column " + Cells.show(names.get(column)) + " holds both numbers and text, such as "
                            + firstTexts.get(column) + ", which stays text"));
        }
    }

    private static void appendText(StringBuilder json, String text) {
        JsonStringEncoder.getInstance().quoteAsString(text, json.append('"'));
        json.append('"');
    }

    /** Quotes mean text only where the writer could have left them out, and did so elsewhere. */
    private boolean isMarkedAsText(CsvRow row, int column) {
        return row.quoted().get(column)
                && !Cells.needsQuotes(row.cells().get(column), separator)
                && (headerHasBareCell || row.hasBareCell());
    }

    /** Returns a cell as JSON, or null if it is text. */
    private @Nullable String literal(String cell, CsvRow row) {
        if (cell.isEmpty() || cell.equals(Cells.NULL)) {
            return "null";
        } else if (Cells.isBoolean(cell)) {
            return cell.toLowerCase(Locale.ROOT);
        } else if (Cells.isNested(cell)) {
            return cell;
        } else if (markGiven) {
            return Objects.requireNonNull(mark).toJson(cell);
        }
        String withPoint = DecimalMark.POINT.toJson(cell);
        String withComma = DecimalMark.COMMA.toJson(cell);
        if (Objects.equals(withPoint, withComma)) {
            return withPoint;
        }
        note(cell, shownBy(cell, withPoint, withComma), row);
        if (mark == null) {
            lookAhead(row);
        }
        if (mark == null) {
            throw fault(Cells.show(cell) + " is " + Objects.requireNonNullElse(withPoint, "text")
                    + " with --decimal point and " + Objects.requireNonNullElse(withComma, "text")
                    + " with --decimal comma, and no number near it tells which; give one of them");
        }
        return mark == DecimalMark.POINT ? withPoint : withComma;
    }

    /** Returns the mark that a cell proves, given how each would read it. */
    private @Nullable DecimalMark shownBy(String cell, @Nullable String withPoint, @Nullable String withComma) {
        if (withPoint != null && withComma != null) {
            // Where commas separate the cells, 1.234 is what it seems; a quoted "1,2" before it may be a list.
            return separator == ',' && cell.contains(".") ? DecimalMark.POINT : null;
        } else if (withPoint != null) {
            return withPoint.contains(".") ? DecimalMark.POINT : null;
        }
        return withComma != null && withComma.contains(".") ? DecimalMark.COMMA : null;
    }

    private void note(String cell, @Nullable DecimalMark shown, CsvRow row) {
        if (shown != null && mark == null) {
            mark = shown;
            markShownBy = Cells.show(cell) + " on line " + row.line();
        } else if (shown != null && shown != mark) {
            throw fault(Cells.show(cell) + " and " + markShownBy + " differ in their decimal mark;"
                    + " give --decimal point or --decimal comma, and the other kind stays text");
        }
    }

    private void lookAhead(CsvRow current) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        CsvRow row = current;
        for (long characters = 0;
                row != null;
                characters += row == null ? 0 : row.text().length() + 1) {
            for (int i = 0; i < row.width() && mark == null; i++) {
                String cell = row.cells().get(i);
                String withPoint = DecimalMark.POINT.toJson(cell);
                String withComma = DecimalMark.COMMA.toJson(cell);
                if (!isMarkedAsText(row, i) && !Objects.equals(withPoint, withComma)) {
                    note(cell, shownBy(cell, withPoint, withComma), row);
                }
            }
            row = mark == null && characters < LOOK_AHEAD && rows.isReady(deadline) ? rows.next(separator) : null;
            if (row != null) {
                ahead.add(row);
            }
        }
    }
}
