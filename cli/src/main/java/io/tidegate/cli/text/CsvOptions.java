package io.tidegate.cli.text;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that settle what a CSV file leaves open. Filled in by the parser, then read on the same thread. */
public final class CsvOptions {
    @Spec
    @SuppressWarnings("NullAway.Init") // the parser sets it before it calls a setter
    CommandSpec command;

    /** What to do with a row that may hold totals. */
    enum OnTotals {
        DECIDE,
        SKIP,
        KEEP
    }

    private long headerLine;
    private List<String> columns = List.of();
    private OnTotals onTotals = OnTotals.DECIDE;
    private @Nullable DecimalMark decimal;

    @Option(
            names = "--header-line",
            paramLabel = "N",
            description = "The input is CSV, with the column names on line N. Default: found from the content.")
    void setHeaderLine(long line) {
        if (line < 1) {
            throw new ParameterException(command.commandLine(), "--header-line must be 1 or more, not " + line);
        }
        headerLine = line;
        checkOneHeader();
    }

    @Option(
            names = "--columns",
            paramLabel = "A,B",
            description = "The input is CSV with no header, and these are the names of its columns.")
    void setColumns(String names) {
        columns = Arrays.stream(names.split(",", -1)).map(String::strip).toList();
        if (columns.contains("") || new HashSet<>(columns).size() < columns.size()) {
            throw new ParameterException(
                    command.commandLine(),
                    "--columns takes different names with commas between them, not '" + names + "'");
        }
        checkOneHeader();
    }

    @Option(
            names = "--totals",
            paramLabel = "skip|keep",
            description =
                    "What to do with CSV rows that look like totals. Default: skip those that add up, and refuse the others.")
    void setTotals(String choice) {
        onTotals = switch (choice) {
            case "skip" -> OnTotals.SKIP;
            case "keep" -> OnTotals.KEEP;
            default ->
                throw new ParameterException(
                        command.commandLine(), "--totals must be skip or keep, not '" + choice + "'");
        };
    }

    @Option(
            names = "--decimal",
            paramLabel = "point|comma",
            description = "The decimal mark in CSV. Default: the one that the file's numbers show.")
    void setDecimal(String mark) {
        decimal = switch (mark) {
            case "point" -> DecimalMark.POINT;
            case "comma" -> DecimalMark.COMMA;
            default ->
                throw new ParameterException(
                        command.commandLine(), "--decimal must be point or comma, not '" + mark + "'");
        };
    }

    private void checkOneHeader() {
        if (headerLine > 0 && !columns.isEmpty()) {
            throw new ParameterException(
                    command.commandLine(), "--columns is for input with no header, so leave out --header-line");
        }
    }

    /** Returns none if the input has a header. */
    List<String> columns() {
        return columns;
    }

    OnTotals onTotals() {
        return onTotals;
    }

    /** Returns 0 if the content decides. */
    long headerLine() {
        return headerLine;
    }

    @Nullable
    DecimalMark decimal() {
        return decimal;
    }
}
