package io.tidegate.cli.text;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.tidegate.attr.Units;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Cuts text into rows. Jackson decodes each row once it is whole: left to itself it would wait for what follows a CR,
 * and it does not tell which cells were in quotes. It belongs to the thread that reads.
 */
final class CsvRows {
    private static final CsvFactory FACTORY = CsvFactory.builder()
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxStringLength(Lines.LIMIT).build())
            .build();

    private static final Pattern JSON_START = Pattern.compile("\\s*+\\[?\\s*+\\{\\s*+(?:\"|$)");

    private final Source source;
    private final Lines lines;
    private final Deque<Line> again = new ArrayDeque<>();
    private @Nullable List<Line> kept = new ArrayList<>();
    private CsvSchema schema = CsvSchema.emptySchema();

    /** Starts out keeping what it reads, until {@link #rewind}. */
    CsvRows(Source source) {
        this.source = source;
        this.lines = new Lines(source);
    }

    /** Passes over the lines before this one, whatever they hold. */
    void skipTo(long line) {
        boolean more = true;
        while (more && lines.number() < line - 1) {
            more = lines.next();
        }
    }

    /** Goes back to a line that has been read, once. */
    void rewind(long line) {
        if (kept != null) {
            kept.stream().filter(old -> old.number() >= line).forEach(again::add);
        }
        kept = null;
    }

    /** As {@link Lines#isReady}. */
    boolean isReady(long deadline) {
        return !again.isEmpty() || lines.isReady(deadline);
    }

    /** Tells whether a row starts as a JSON object does. CSV would have such a cell in quotes. */
    static boolean startsAsJson(CharSequence row) {
        return JSON_START.matcher(row).lookingAt();
    }

    /** Returns the next row, or null at the end. */
    @Nullable
    CsvRow next(char separator) {
        Outline outline = outline(String.valueOf(separator));
        if (outline != null && startsAsJson(outline.text)) {
            throw source.fault(
                    outline.line, "this is JSON, but the input began as CSV; if it is a cell, put it in quotes");
        }
        if (outline != null && outline.strayCell > 0) {
            throw source.fault(
                    outline.line,
                    "cell " + outline.strayCell
                            + " goes on after its closing quote; inside quotes, write a quote as \"\"");
        }
        return outline == null ? null : decode(outline, separator);
    }

    /** Reads the next row without decoding it, taking any of {@code separators} for one. Returns null at the end. */
    @Nullable
    Outline outline(String separators) {
        Line line = nextLine();
        if (line == null) {
            return null;
        }
        var outline = new Outline(line.number(), separators);
        outline.add(line.text());
        while (outline.state == State.QUOTED) {
            line = outline.text.length() > Lines.LIMIT ? null : nextLine();
            if (line == null) {
                throw source.fault(
                        outline.line,
                        "the quote that opens cell " + (outline.found.length() + 1) + " is not closed"
                                + (outline.text.length() > Lines.LIMIT
                                        ? " within " + Units.formatSize(Lines.LIMIT)
                                        : ""));
            }
            outline.add(line.lineBreak() + line.text());
        }
        return outline;
    }

    /** Decodes a row that has been read, with another separator. One with stray quotes comes as a single cell. */
    CsvRow split(Outline row, char separator) {
        var outline = new Outline(row.line, String.valueOf(separator));
        String text = row.text.toString();
        outline.add(text);
        return outline.strayCell > 0 || outline.state == State.QUOTED
                ? new CsvRow(row.line, text, List.of(text), new BitSet())
                : decode(outline, separator);
    }

    private CsvRow decode(Outline outline, char separator) {
        if (schema.getColumnSeparator() != separator) {
            schema = schema.withColumnSeparator(separator);
        }
        String text = outline.text.toString();
        List<String> cells = new ArrayList<>(outline.found.length() + 1);
        try (CsvParser parser = FACTORY.createParser(outline.tight + "\n")) {
            parser.setSchema(schema);
            parser.nextToken();
            while (parser.nextToken() == JsonToken.VALUE_STRING) {
                String cell = parser.getText();
                cells.add(outline.quoted.get(cells.size()) ? cell : withoutTrailingBlanks(cell));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new CsvRow(outline.line, text, cells, outline.quoted);
    }

    private static String withoutTrailingBlanks(String cell) {
        int end = cell.length();
        while (end > 0 && isBlank(cell.charAt(end - 1))) {
            end--;
        }
        return cell.substring(0, end);
    }

    private static boolean isBlank(char c) {
        return c == ' ' || c == '\t';
    }

    private @Nullable Line nextLine() {
        Line line = again.poll();
        if (line == null && lines.next()) {
            String text = lines.text();
            line = new Line(lines.number(), lines.lineBreak(), text);
            if (kept != null) {
                kept.add(line);
            }
        }
        return line;
    }

    private record Line(long number, String lineBreak, String text) {}

    private enum State {
        START,
        BARE,
        QUOTED,
        AT_QUOTE,
        CLOSED
    }

    /** Where a row's quotes and separators are. */
    static final class Outline {
        final long line;
        private final String separators;
        private final StringBuilder text = new StringBuilder();

        /** With no blanks before a cell or after its quotes. Jackson's own trimming would drop control characters too. */
        private final StringBuilder tight = new StringBuilder();

        private final StringBuilder found = new StringBuilder();
        private final BitSet quoted = new BitSet();
        private State state = State.START;
        private int strayCell;
        private boolean filled;

        private Outline(long line, String separators) {
            this.line = line;
            this.separators = separators;
        }

        String text() {
            return text.toString();
        }

        /** Tells whether it holds only separators and spaces, and empty quotes if {@code evenQuoted}. */
        boolean isEmpty(boolean evenQuoted) {
            return !filled && (evenQuoted || quoted.isEmpty());
        }

        /** Returns how often a separator occurs outside quotes. */
        long count(int separator) {
            return found.chars().filter(c -> c == separator).count();
        }

        private void add(String more) {
            text.append(more);
            for (int i = 0; i < more.length(); i++) {
                State before = state;
                char c = more.charAt(i);
                state = step(c);
                if ((state != State.START && state != State.CLOSED) || separators.indexOf(c) >= 0) {
                    tight.append(c);
                }
                filled |= state == State.BARE || (state == State.QUOTED && before != State.START);
            }
        }

        private State step(char c) {
            if (state == State.QUOTED) {
                return c == '"' ? State.AT_QUOTE : State.QUOTED;
            } else if (separators.indexOf(c) >= 0) {
                found.append(c);
                return State.START;
            } else if (c == '"' && (state == State.START || state == State.AT_QUOTE)) {
                quoted.set(found.length());
                return State.QUOTED;
            } else if (isBlank(c)) {
                return state == State.AT_QUOTE ? State.CLOSED : state;
            }
            if (strayCell == 0 && (state == State.AT_QUOTE || state == State.CLOSED)) {
                strayCell = found.length() + 1;
            }
            return State.BARE;
        }
    }
}
