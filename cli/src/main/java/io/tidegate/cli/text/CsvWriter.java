package io.tidegate.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvGenerator;
import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.nio.charset.CharsetEncoder;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Prints events as rows under the first event's field names. Values go by way of JSON, so that both outputs spell them
 * alike. It belongs to the thread that writes.
 */
final class CsvWriter implements EventWriter {
    /** What a reader might split at, trim, or take for a comment, for JSON or for Excel's separator line. */
    private static final Pattern FRAGILE =
            Pattern.compile("[\"\\p{Cntrl}" + CsvHeader.SEPARATORS + "]|^(?:[ #{\\[\uFEFF]|sep=|$)|[ }]$");

    private static final Cell EMPTY = new Cell("", false, false);

    private final OutputStream out;
    private final StringWriter pending = new StringWriter();
    private final CharsetEncoder utf8 = UTF_8.newEncoder();
    private final JsonGenerator csv;
    private @Nullable Format columns;
    private Cell[] names = {};

    /** Whether the header has a name with no quotes, without which a reader takes no notice of quotes. */
    private boolean quotesMeanText = true;

    private long count;

    CsvWriter(OutputStream out) throws IOException {
        this.out = out;
        csv = CsvFactory.builder()
                .enable(CsvGenerator.Feature.ALWAYS_QUOTE_STRINGS)
                .build()
                .createGenerator(pending);
    }

    @Override
    public void write(DynamicEvent event) throws IOException {
        count++;
        Format header = columns;
        if (header == null) {
            header = event.format();
            if (header.size() == 0) {
                throw unwritable("has no fields to name the columns");
            }
            names = names(header);
            if (Arrays.stream(names).allMatch(Cell::quoted)) {
                quotesMeanText = false;
                names = names(header);
            }
            row(names);
            columns = header;
        }
        row(cells(event, header));
        String text = pending.toString();
        pending.getBuffer().setLength(0);
        if (!utf8.canEncode(text)) {
            throw unwritable("holds half of a surrogate pair, which UTF-8 cannot");
        }
        out.write(text.getBytes(UTF_8));
    }

    private Cell[] cells(DynamicEvent event, Format header) throws IOException {
        var cells = new Cell[header.size()];
        Arrays.fill(cells, EMPTY);
        String json = event.toJson();
        try (JsonParser parser = UnlimitedJson.FACTORY.createParser(json.toCharArray())) {
            parser.nextToken();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                int column = header.indexOf(name);
                JsonToken token = parser.nextToken();
                if (column < 0) {
                    throw unwritable("has the field " + Cells.show(name)
                            + ", for which the header, made from the first event, has no column");
                }
                cells[column] = switch (token) {
                    case VALUE_NULL -> EMPTY;
                    case VALUE_STRING -> value(parser.getText(), names[column].text());
                    case START_OBJECT, START_ARRAY -> nested(parser, json);
                    default -> new Cell(parser.getText(), false, false);
                };
            }
        }
        if (Arrays.stream(cells).allMatch(EMPTY::equals)) {
            cells[0] = new Cell(Cells.NULL, false, false);
        }
        return cells;
    }

    private Cell[] names(Format header) {
        var cells = new Cell[header.size()];
        Arrays.setAll(cells, i -> {
            String name = Cells.guard(header.name(i));
            return text(name, FirstRow.areAlike(name, "0"));
        });
        return cells;
    }

    private Cell value(String value, String name) {
        String text = Cells.guard(value);
        return text(
                text, TotalsRows.mayBeLabel(text) || (count < CsvHeader.ROWS_SEEN && FirstRow.areAlike(name, text)));
    }

    /** Text is {@code misleading} if a reader might take its row for totals, or the header for data. */
    private Cell text(String text, boolean misleading) {
        boolean protect = misleading
                || text.isEmpty()
                || text.equals(Cells.NULL)
                || Cells.isBoolean(text)
                || DecimalMark.isNumber(text)
                || Cells.isNested(text);
        String written = protect && !quotesMeanText && !Cells.isMarked(text) ? Cells.mark(text) : text;
        return new Cell(written, true, protect || FRAGILE.matcher(text).find());
    }

    private static Cell nested(JsonParser parser, String json) throws IOException {
        int start = (int) parser.currentTokenLocation().getCharOffset();
        parser.skipChildren();
        String text = Cells.guardNested(
                json.substring(start, (int) parser.currentTokenLocation().getCharOffset() + 1));
        return new Cell(text, false, Cells.needsQuotes(text, ','));
    }

    private void row(Cell[] cells) throws IOException {
        // Split at anything but commas, the row is one cell. A minus makes that a formula, which a quote then spoils.
        boolean signed = cells[0].text().startsWith("-");
        csv.writeStartArray();
        for (Cell cell : cells) {
            if (cell.quoted() || (signed && cell.isText())) {
                csv.writeString(cell.text());
            } else {
                csv.writeRawValue(cell.text());
            }
        }
        csv.writeEndArray();
        csv.flush();
    }

    private UnwritableException unwritable(String cause) {
        return new UnwritableException("cannot write CSV: event " + count + " " + cause
                + "; leave out --csv, since JSON Lines hold any event");
    }

    private record Cell(String text, boolean isText, boolean quoted) {}
}
