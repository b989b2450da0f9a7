package io.tidegate.cli.text;

import static io.tidegate.cli.text.Texts.inPieces;
import static io.tidegate.cli.text.Texts.pausingAfter;
import static io.tidegate.cli.text.Texts.read;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.tidegate.DynamicEvent;
import io.tidegate.cli.base.InputException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvInputTest {
    private static final String CLEAN = "city,id,value\nZürich,007,1.234\nOslo,,-21.5\n";
    private static final String GERMAN = CLEAN.replace(',', ';').replace('.', ',');
    private static final List<DynamicEvent> EVENTS = List.of(
            DynamicEvent.fromJson("{\"city\":\"Zürich\",\"id\":\"007\",\"value\":1.234}"),
            DynamicEvent.fromJson("{\"city\":\"Oslo\",\"id\":null,\"value\":-21.5}"));

    static Stream<Named<String>> savedForms() {
        return Stream.of(
                named("clean", CLEAN),
                named("CRLF", CLEAN.replace("\n", "\r\n")),
                named("CR", CLEAN.replace('\n', '\r')),
                named("no last newline", CLEAN.strip()),
                named("semicolons", CLEAN.replace(',', ';')),
                named("tabs", CLEAN.replace(',', '\t')),
                named("bars", CLEAN.replace(',', '|')),
                named("a declared separator", "sep=:\n" + CLEAN.replace(',', ':')),
                named("decimal commas", GERMAN),
                named("decimal commas in quotes", "city,id,value\nZürich,007,\"1,234\"\nOslo,,\"-21,5\"\n"),
                named("all in quotes", CLEAN.replaceAll("(?m)^(.*),(.*),(.*)$", "\"$1\",\"$2\",\"$3\"")),
                named("padded", CLEAN.replace(",", " , ").replace("Oslo", " \"Oslo\"")),
                named("empty rows", "\n,,\n" + CLEAN.replace("\n", "\n\n,,\n  \n")),
                named("a separator after each line", CLEAN.replace("\n", ",\n")),
                named("an empty first column", CLEAN.replaceAll("(?m)^", ",")),
                named("totals", CLEAN + "Total,,-20.266\n"),
                named("rounded totals after an empty row", GERMAN + ";;\nSumme:;;-20,27\n"),
                named("a title", "Readings\n" + CLEAN),
                named("padded titles", "Readings;;\nMarch 2024;;\n;;\n" + GERMAN),
                named("a title with a comma", "Readings, March 2024\n\n" + GERMAN),
                named("a comment", "# by hand, in March\n" + CLEAN),
                named("notes above", "Station,North\nYear,2024\n\n" + CLEAN));
    }

    @ParameterizedTest
    @MethodSource("savedForms")
    void everySavedFormGivesTheSameEventsHoweverItIsCutUp(String saved) {
        String marked = "\uFEFF" + saved;
        for (byte[] bytes : List.of(saved.getBytes(UTF_8), marked.getBytes(UTF_8), marked.getBytes(UTF_16LE))) {
            assertThat(read(inPieces(bytes, 1))).isEqualTo(EVENTS);
            assertThat(read(inPieces(bytes, bytes.length))).isEqualTo(EVENTS);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            007                         | "007"
            -0.50                       | -0.5
            .5                          | 0.5
            1.5E+3                      | 1500.0
            12e34                       | "12e34"
            +4912345                    | "+4912345"
            555 123 456                 | "555 123 456"
            192.168.100.200             | "192.168.100.200"
            12345678901234567890123     | 12345678901234567890123
            0.1234567890123456789012    | 0.1234567890123456789012
            1.234.567,5                 | 1234567.5
            1,234.5                     | 1234.5
            1 234,5                     | 1234.5
            0,125                       | 0.125
            01.02.2024                  | "01.02.2024"
            TRUE                        | true
            NaN                         | "NaN"
            "42"                        | "42"
            ""                          | ""
            "a ""b"";c"                 | "a \\"b\\";c"
            5" disk                     | "5\\" disk"
            [1,2]                       | [1,2]
            [1, 2]                      | "[1, 2]"
            """)
    void aCellBecomesAValueOnlyWhereNothingIsLost(String cell, String json) {
        assertThat(read("k;v\nx;" + cell)).containsExactly("{\"k\":\"x\",\"v\":" + json + "}");
    }

    static Stream<Arguments> doubtfulFiles() {
        return Stream.of(
                arguments("a;b\nx;1\ny;1,234\n", "line 3: '1,234' is 1234 with --decimal point and 1.234 with"),
                arguments("a\tb\nx\t1.234\n", "line 2: '1.234' is 1.234 with --decimal point and 1234 with"),
                arguments("a,b\nx,\"1,234\"\n", "line 2: '1,234' is 1234"),
                arguments("a;b\nx;1.5\ny;2,5\n", "line 3: '2,5' and '1.5' on line 2 differ"),
                arguments("ids,price\n\"1,2\",1.234\n", "line 2: '1.234' and '1,2' on line 2 differ"),
                arguments("a,b,a\n1,2,3\n", "line 1: columns 1 and 3 are both named 'a'"),
                arguments("a,,c\n1,2,3\n", "line 2: column 2 holds '2', but has no name"),
                arguments("a,b\n\"x\ny\",2\n3\n", "line 4: has 1 cell, but the header on line 1 has 2"),
                arguments("a,b\n1,2\n1,5,\n", "line 3: has 3 cells"),
                arguments("a,b\n1,\"2\n3,4\n", "line 2: the quote that opens cell 2 is not closed"),
                arguments("a,b\n1,\"2\"x\n", "line 2: cell 2 goes on after its closing quote"),
                arguments("a,b;c\n1,2;3\n", "line 1: both ';' and ','"),
                arguments("t1,21.5\nt2,22\n", "line 1: expected column names, but found the number 21.5"),
                arguments("Title\nvalue\n1\n", "line 1: this may be a title above a header on line 2"),
                arguments("a,b\n1,2\na,b\n", "line 3: this repeats the header"),
                arguments("a,b\n1,2\n{\"a\":1,\"b\":2}\n", "line 3: this is JSON"),
                arguments(
                        "2030-01-31,open\n2030-02-01,shut\n", "line 1: expected column names, but '2030-01-31' looks"),
                arguments("2030-01-31,open\n", "line 1: expected column names, but '2030-01-31' looks"),
                arguments("ann,ann@example.org\nbo,bo@example.org\n", "line 1: expected column names, but 'ann@"),
                arguments("ann,true\nbo,false\n", "line 1: expected column names, but 'true' looks"),
                arguments("ann,NA\nbo,5\n", "line 1: expected column names, but 'NA' looks"),
                arguments("t1,\nt2,5\nt3,6\n", "line 2: expected column names"),
                arguments("t1,on\nt2,off\n", "line 1: expected column names, but 't1' looks"),
                arguments("ann,Oslo\nbo,Rome\ncy,Oslo\n", "line 1: expected column names, but 'Oslo' looks"),
                arguments("a,b\nx,1\ny,2\nTotal,9\n", "line 4: 'Total,9' may be a row of totals; give --totals"),
                arguments("a,b\nx,1\ny,2\nNorth total,3\n", "line 4: 'North total,3' may be a row of totals"),
                arguments("a,b\nx,1\ny,2\n,3\n", "line 4: ',3' may be a row of totals"),
                arguments("hello\n", "line 1: 'hello' is neither a JSON object nor a CSV header"));
    }

    @ParameterizedTest
    @MethodSource("doubtfulFiles")
    void whatIsBrokenOrAmbiguousIsRefusedWithTheLineAndTheCause(String text, String message) {
        assertThatThrownBy(() -> read(text)).isInstanceOf(InputException.class).hasMessageContaining("in, " + message);
    }

    @Test
    void bytesThatAreNotUtf8AreRefused() {
        assertThatThrownBy(() -> read(inPieces(CLEAN.getBytes(ISO_8859_1), 100)))
                .hasMessageStartingWith("in, line 2: not valid UTF-8 at column 2")
                .hasMessageContaining("--encoding");
    }

    @ParameterizedTest
    @CsvSource({"windows-1252, Zürich 5 €", "Shift_JIS, 東京の表"})
    void anEncodingThatIsNamedIsRead(String name, String city) {
        Charset encoding = Charset.forName(name);
        assertThat(read(inPieces(("city;n\r\n" + city + ";1\r\n").getBytes(encoding), 1), encoding))
                .singleElement()
                .satisfies(event -> assertThat(event.get("city")).isEqualTo(city));
    }

    @Test
    void aByteThatTheNamedEncodingLacksIsRefused() {
        assertThatThrownBy(() -> read(inPieces("a,b\n1,\u0081\n".getBytes(ISO_8859_1), 100), Charset.forName("cp1252")))
                .hasMessageStartingWith("in, line 2: not valid windows-1252 at column 3");
    }

    @Test
    void theOptionsSettleWhatTheFileDoesNot() {
        assertThat(read("a;b\n1.234;1.5", "--decimal", "comma")).containsExactly("{\"a\":1234,\"b\":\"1.5\"}");
        assertThat(read("a;b\n1.234;1,234", "--decimal", "point")).containsExactly("{\"a\":1.234,\"b\":1234}");
        assertThat(read("[\"x\nland,2024\nNO,5", "--header-line", "2")).containsExactly("{\"land\":\"NO\",\"2024\":5}");
    }

    @Test
    void namedColumnsKeepTheFirstRow() {
        assertThat(read("t1;2,5\nt2;3\n", "--columns", "k, v"))
                .containsExactly("{\"k\":\"t1\",\"v\":2.5}", "{\"k\":\"t2\",\"v\":3}");
        assertThatThrownBy(() -> read("1,2,3\n", "--columns", "k"))
                .hasMessageContaining("3 cells, but --columns has 1");
    }

    @Test
    void namesThatLookLikeValuesAreAHeaderAboveOtherValues() {
        assertThat(read("land,2030-01-31\nNO,5\n")).containsExactly("{\"land\":\"NO\",\"2030-01-31\":5}");
        assertThat(read("type,n\ntype,5\n")).containsExactly("{\"type\":\"type\",\"n\":5}");
    }

    @Test
    void subtotalsAreSkippedAndTheOptionSettlesDoubtfulTotals() {
        String groups = "k,v\na,1\nb,2\nSubtotal,3\nc,4\nd,5\nSubtotal,9\nGrand Total,12\n";
        assertThat(read(groups)).hasSize(4).noneMatch(event -> event.contains("otal"));
        assertThat(read(groups, "--totals", "keep")).hasSize(7);
        assertThat(read("k,v\na,1\nTotal,9\n", "--totals", "skip")).containsExactly("{\"k\":\"a\",\"v\":1}");
        assertThat(read("k,v\na,1\nb,2\nTotal Recall,1990\n")).hasSize(3);
    }

    @Test
    void aCommaInANameDoesNotHideTheSemicolons() {
        assertThat(read("name;mass, kg\nx;1,5\ny;2\n")).last().isEqualTo("{\"name\":\"y\",\"mass, kg\":2}");
    }

    @Test
    void onlyBlanksAreTrimmed() {
        assertThat(read("a,b\n \033x\001\t, \" y \" ")).containsExactly("{\"a\":\"\\u001bx\\u0001\",\"b\":\" y \"}");
    }

    @Test
    void aHeaderAloneHasNoEvents() {
        assertThat(read("a,b\n")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"n,m\n1,\n", "n;m\r1;\r", "Title\r\nn,m\r\n1,\r\n", "n\n1\n"})
    void aRowOnAPipeIsGivenWithoutWaitingForTheNext(String text) {
        assertThat(pausingAfter(text).next().get("n")).isEqualTo(1L);
    }

    @Test
    void anAmbiguousNumberOnAPipeIsNotHeldForEver() {
        assertThatThrownBy(pausingAfter("a;b\nx;1,234\n")::next).hasMessageContaining("--decimal comma");
    }
}
