package io.tidegate.cli.text;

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

    private long headerLine;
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

    /** Returns 0 if the content decides. */
    long headerLine() {
        return headerLine;
    }

    @Nullable
    DecimalMark decimal() {
        return decimal;
    }
}
