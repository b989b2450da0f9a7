package io.tidegate.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CsvOutputTest {
    private static final List<String> PIECES = List.of(
            "",
            "a",
            "é",
            "1",
            "234",
            "0",
            ".",
            ",",
            ";",
            "|",
            "\t",
            "\n",
            "\r",
            " ",
            "\"",
            "'",
            "=",
            "-",
            "+",
            "@",
            "#",
            "[",
            "]",
            "{",
            "}",
            "[1,2]",
            "{\"a\":1}",
            "true",
            "e",
            "\\",
            "\0");

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    @Test
    void formulasAreDefusedInNamesAndInTextButNumbersStayNumbers() throws IOException {
        assertThat(print(
                        "{\"=a\":\"=1+1\",\"b\":-5,\"c\":\"-5\",\"d\":\"@x\",\"e\":\" +x\",\"f\":\"\\tx\",\"g\":-0.5}"))
                .isEqualTo("'=a,b,c,d,e,f,g\n'=1+1,-5,'-5,'@x,' +x,\"'\tx\",-0.5\n");
    }

    @Test
    void aFormulaAfterAnotherSeparatorIsDefusedAndComesBack() throws IOException {
        String event = "{\"k\":1,\"a;=b\":\"a;=1+1\",\"c\":\"x|\\\" @y\\n-z\",\"d\":[\"a;=1\",-1],\"e\":\"a; b-c\"}";
        String csv = print(event);
        assertThat(csv)
                .isEqualTo(
                        "k,\"a;'=b\",c,d,e\n1,\"a;'=1+1\",\"x|'\"\" @y\n'-z\",\"[\"\"a\\u003b=1\"\",-1]\",\"a; b-c\"\n"
                                .replace("'", "'\u2060"));
        assertThat(Texts.read(csv)).containsExactly(event);
    }

    @Test
    void anApostropheThatAnotherProgramWroteInsideACellStays() throws IOException {
        String event = "{\"a\":\"ls;'-l'\",\"b\":\"a|'+'|b\"}";
        assertThat(Texts.read("a,b\nls;'-l',a|'+'|b\n")).containsExactly(event);
        assertThat(Texts.read(print(event))).containsExactly(event);
    }

    @Test
    void aNestedDecimalMayHaveTrailingZeros() {
        assertThat(Texts.read("id,legs\n1,\"[19.90,1.5]\"\n")).containsExactly("{\"id\":1,\"legs\":[19.9,1.5]}");
    }

    @Test
    void textCannotCompleteAFormulaThatANegativeNumberBegins() throws IOException {
        String event = "{\"a\":-5,\"b\":\"1+SUM(A1)\",\"c\":2}";
        assertThat(print(event)).isEqualTo("a,b,c\n-5,\"1+SUM(A1)\",2\n");
        assertThat(Texts.read(out.toString(UTF_8))).containsExactly(event);
    }

    @Test
    void nestedValuesAreJsonAndComeBack() throws IOException {
        String event = "{\"a\":{\"b\":[1,\"x\"]},\"c\":[],\"d\":null,\"e\":\"\",\"f\":\"7\",\"g\":1.0E21,\"h\":1.234}";
        String csv = print(event);
        assertThat(csv).endsWith("\n\"{\"\"b\"\":[1,\"\"x\"\"]}\",[],,\"\",\"7\",1.0E21,1.234\n");
        assertThat(Texts.read(csv)).containsExactly(event);
    }

    @Test
    void anEventOfNullsComesBack() throws IOException {
        assertComesBack("{\"a\":null,\"b\":null}", "{\"a\":1,\"b\":2}", "{\"a\":null,\"b\":null}");
        assertComesBack("{\"a\":null}", "{\"a\":1}", "{\"a\":null}");
    }

    @Test
    void textStaysTextThoughEveryNameNeedsQuotes() throws IOException {
        assertComesBack(
                "{\"a;b\":\"42\"}", "{\"a;b\":42}", "{\"a;b\":\"true\"}", "{\"a;b\":\"\"}", "{\"a;b\":\"[1]\"}");
        assertComesBack("{\"2024\":\"42\",\"mass, kg\":null}");
    }

    @Test
    void eventsThatLookLikeTotalsOrLikeTheHeaderComeBack() throws IOException {
        assertComesBack("{\"k\":\"a\",\"v\":1}", "{\"k\":\"b\",\"v\":2}", "{\"k\":\"Total\",\"v\":3}");
        assertComesBack("{\"t1\":\"t2\",\"NA\":1,\"007\":2}");
    }

    @Test
    void anyMixOfNamesAndValuesComesBack() throws IOException {
        List<String> texts = List.of(
                "a",
                "42",
                "true",
                "a,b",
                "[1]",
                "Total",
                "t1",
                "1m",
                "NA",
                "\u2060",
                "'\u2060",
                "'\u20601",
                "\u2060=",
                "-1");
        var random = new Random(2);
        for (int round = 0; round < 3000; round++) {
            List<String> names = random.ints(2, 0, texts.size())
                    .distinct()
                    .mapToObj(texts::get)
                    .toList();
            // In a single column, text above a number may be a title above a header, and is refused.
            String number = names.size() == 1 ? "null" : "7";
            List<String> values = Stream.concat(
                            texts.stream().map(text -> '"' + text + '"'),
                            Stream.of("null", "\"\"", number, "true", "[1]"))
                    .toList();
            String[] events = Stream.generate(() -> names.stream()
                            .map(name -> '"' + name + "\":" + values.get(random.nextInt(values.size())))
                            .collect(Collectors.joining(",", "{", "}")))
                    .map(json -> DynamicEvent.fromJson(json).toJson())
                    .limit(3)
                    .toArray(String[]::new);
            // A row that equals the header is refused, as a sign of joined files.
            List<String> lines = print(events).lines().toList();
            if (lines.lastIndexOf(lines.get(0)) == 0) {
                assertComesBack(events);
            }
        }
    }

    private void assertComesBack(String... events) throws IOException {
        String csv = print(events);
        assertThat(csv).satisfies(text -> assertThat(Texts.read(text)).containsExactly(events));
    }

    @Test
    void fieldsFindTheirColumnsInAnyOrderAndMissingOnesStayEmpty() throws IOException {
        assertThat(print("{\"a\":1,\"b\":2}", "{\"b\":3,\"a\":4}", "{\"b\":5}")).isEqualTo("a,b\n1,2\n4,3\n,5\n");
    }

    @Test
    void aFieldWithNoColumnIsRefusedAndLeavesNoPartOfItsRow() {
        assertThatThrownBy(() -> print("{\"a\":1}", "{\"a\":2,\"b\":3}"))
                .isInstanceOf(UnwritableException.class)
                .hasMessageContaining("event 2 has the field 'b'");
        assertThat(out.toString(UTF_8)).isEqualTo("a\n1\n");
    }

    @Test
    void whatCsvCannotSpellIsRefused() {
        assertThatThrownBy(() -> print("{}")).hasMessageContaining("no fields");
        assertThatThrownBy(() -> print("{\"a\":\"\\ud800\"}")).hasMessageContaining("surrogate");
    }

    @Test
    void anyTextComesBackAsItWas() throws IOException {
        var random = new Random(1);
        for (int round = 0; round < 1500; round++) {
            Format.Builder builder = Format.builder().add("k", Format.Kind.STRING);
            String name = text(random);
            Format format = (name.isEmpty() ? builder : builder.add(name, Format.Kind.STRING)).build();
            String[] events = Stream.generate(() -> Stream.generate(() -> text(random))
                            .limit(format.size())
                            .toArray())
                    .map(values -> DynamicEvent.of(format, values).toJson())
                    .limit(4)
                    .toArray(String[]::new);
            String csv = print(events);
            for (String separator : List.of(";", "\t", "\\|")) {
                assertThat(csv.split(separator + "|[\r\n]")).noneMatch(cell -> cell.matches("(\"|(\"\")*) *[-=+@].*"));
            }
            assertThat(csv).satisfies(text -> assertThat(Texts.read(text)).containsExactly(events));
        }
    }

    private static String text(Random random) {
        return random.ints(random.nextInt(5), 0, PIECES.size())
                .mapToObj(PIECES::get)
                .collect(Collectors.joining());
    }

    private String print(String... events) throws IOException {
        out.reset();
        EventWriter writer = EventWriter.csv(out);
        for (String event : events) {
            writer.write(DynamicEvent.fromJson(event));
        }
        return out.toString(UTF_8);
    }
}
