package io.tidegate.cli.text;

import static io.tidegate.cli.text.Texts.inPieces;
import static io.tidegate.cli.text.Texts.pausingAfter;
import static io.tidegate.cli.text.Texts.read;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import io.tidegate.DynamicEvent;
import io.tidegate.cli.base.InputException;
import java.io.ByteArrayInputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonInputTest {
    private static final String MARK = "\uFEFF";
    private static final String A = "{\"city\":\"Zürich\",\"sign\":\"🌊\"}";
    private static final String B = "{\"n\":2}";

    static Stream<Named<byte[]>> savedForms() {
        return Stream.of(
                named("plain", (A + "\n" + B + "\n").getBytes(UTF_8)),
                named("no last newline", (A + "\n" + B).getBytes(UTF_8)),
                named("CRLF", (A + "\r\n" + B + "\r\n").getBytes(UTF_8)),
                named("CR", (A + "\r" + B + "\r").getBytes(UTF_8)),
                named("blank lines", ("\n \t\n" + A + "\n\r\n  " + B + " \n\n").getBytes(UTF_8)),
                named("two marked files joined", (MARK + A + "\n" + MARK + B).getBytes(UTF_8)),
                named("an array", ("[" + A + "," + B + "]").getBytes(UTF_8)),
                named("an indented array", (MARK + " [\r\n  " + A + ",\r\n  " + B + "\r\n]\r\n").getBytes(UTF_16LE)),
                named("arrays joined", ("[" + A + "]\n[]\n[" + B + "]").getBytes(UTF_8)),
                named("indented objects", (A + B).replace("{", "{\n  ").getBytes(UTF_8)),
                named("UTF-16LE", (MARK + A + "\r\n" + B + "\r\n").getBytes(UTF_16LE)),
                named("UTF-16BE", (MARK + A + "\n" + B).getBytes(UTF_16BE)));
    }

    @ParameterizedTest
    @MethodSource("savedForms")
    void everySavedFormGivesTheSameEventsHoweverItIsCutUp(byte[] saved) {
        for (int piece : new int[] {1, 2, 3, 7, saved.length}) {
            assertThat(read(inPieces(saved, piece)))
                    .containsExactly(DynamicEvent.fromJson(A), DynamicEvent.fromJson(B));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void linesLongerThanTheBufferAndLinesAcrossItsEdgeArriveWhole(String charset) {
        List<String> lines = new ArrayList<>();
        for (int length = 1; length < 400_000; length = length * 3 / 2 + 1) {
            lines.add("{\"text\":\"" + "é".repeat(length) + "\"}");
        }
        byte[] saved = (MARK + String.join("\r\n", lines)).getBytes(Charset.forName(charset));
        assertThat(read(new ByteArrayInputStream(saved)))
                .isEqualTo(lines.stream().map(DynamicEvent::fromJson).toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r"})
    void aLineIsGivenWithoutReadingPastItsEnd(String lineEnd) {
        assertThat(pausingAfter(B + lineEnd).next()).isEqualTo(DynamicEvent.fromJson(B));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\n", MARK, "[ ]"})
    void anEmptyInputHasNoEvents(String text) {
        assertThat(read(new ByteArrayInputStream(text.getBytes(UTF_8)))).isEmpty();
    }

    @Test
    void lineNumbersCountBlankLinesAndCountCrLfOnce() {
        assertRefused((B + "\r\n\r\n{\"n\":\r\n").getBytes(UTF_8), "in, line 3: ");
    }

    @Test
    void textInAnotherEncodingIsRefusedWithItsPlace() {
        assertRefused((B + "\n{\"a\":\"ü\"}").getBytes(ISO_8859_1), "in, line 2: not valid UTF-8 at column 7; if");
        assertRefused("[ {\"a\":\"ü\"}]".getBytes(ISO_8859_1), "in, line 1: not valid UTF-8 at column 9");
        assertRefused("[{\r\n\"ü\":1}]".getBytes(ISO_8859_1), "in, line 2: not valid UTF-8 at column 2");
        assertRefused(("[" + B + "]").getBytes(UTF_16LE), "--encoding UTF-16LE");
        assertRefused(B.getBytes(UTF_16LE), "line 1: holds zero bytes");
        assertRefused(B.getBytes(UTF_16BE), "line 1: holds zero bytes");
    }

    @Test
    void theEventsBeforeBytesThatAreNotValidAreGiven() {
        var input = new ByteArrayInputStream((B + "\n{\"a\":\"ü\"}").getBytes(ISO_8859_1));
        EventReader reader = EventReader.of(new Source("in", input, UTF_8, false), new CsvOptions());
        assertThat(reader.next()).isEqualTo(DynamicEvent.fromJson(B));
        assertThatThrownBy(reader::next).hasMessageContaining("--encoding");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16LE", "UTF-16BE", "UTF-32LE"})
    void anEncodingThatIsNamedIsReadWithOrWithoutAMark(String name) {
        Charset encoding = Charset.forName(name);
        for (String text : List.of(A + "\n", MARK + A, "[" + A + "]")) {
            assertThat(read(inPieces(text.getBytes(encoding), 1), encoding)).containsExactly(DynamicEvent.fromJson(A));
        }
    }

    @Test
    void aMarkOutranksTheEncodingThatIsNamed() {
        assertThat(read(new ByteArrayInputStream((MARK + A).getBytes(UTF_8)), ISO_8859_1))
                .containsExactly(DynamicEvent.fromJson(A));
    }

    @Test
    void noValidCharacterIsTakenForBytesThatDidNotDecode() {
        String line = "{\"a\":\"\uFFFD\uFFFF\uD800\uDC00\"}";
        assertThat(read(new ByteArrayInputStream(line.getBytes(UTF_8)))).containsExactly(DynamicEvent.fromJson(line));
    }

    @Test
    void theShortestFirstEventIsGivenWithoutReadingOn() {
        assertThat(pausingAfter("{}\n").next()).isEqualTo(DynamicEvent.fromJson("{}"));
    }

    @Test
    void theObjectsOfALongArrayArriveWholeAndWithTheirNumbersAsWritten() {
        List<String> objects = IntStream.range(0, 3000)
                .mapToObj(n -> "{\"n\":" + n + ".10000000000000000001,\"s\":\"" + "x".repeat(n * n % 9001) + "\"}")
                .toList();
        assertThat(Texts.read("[" + String.join(",\r\n", objects) + "]")).isEqualTo(objects);
    }

    @Test
    void brokenUtf16IsRefusedOnItsOwnLine() {
        byte[] whole = (MARK + B + "\n" + B).getBytes(UTF_16BE);
        assertRefused(Arrays.copyOf(whole, whole.length - 1), "line 2: not valid UTF-16BE at column 7");
        whole[whole.length - 4] = (byte) 0xDC;
        assertRefused(whole, "line 2: not valid UTF-16");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "oops",
                "n\":1,\"m\":2}",
                "\"n\":1,\"m\":2}",
                "1,\"m\":2}",
                "{n:1,m:2}",
                "{\"n\":1,",
                "42",
                "// a, b",
                "[1,2]"
            })
    void aMalformedFirstLineIsNeverTakenForCsv(String line) {
        assertRefused((line + "\n" + A + "\n" + A + "\n").getBytes(UTF_8), "in, line 1: ");
    }

    @Test
    void anArrayUnderACommentIsNotTakenForOneColumn() {
        assertRefused(("// note\n[\n" + A + "\n]").getBytes(UTF_8), "line 1: the input looks like JSON");
    }

    @Test
    void anObjectIsGivenBeforeItsArrayEnds() {
        assertThat(pausingAfter("[" + B).next()).isEqualTo(DynamicEvent.fromJson(B));
    }

    @Test
    void bracesAndQuotesInStringsDoNotEndAnObject() {
        String tricky = "{\"a\":\"}\\\"{\\\\\",\"b\":[{}]}";
        assertThat(Texts.read("[" + tricky + "," + B + "]")).containsExactly(tricky, B);
    }

    @Test
    void aBrokenArrayIsRefusedWithItsPlace() {
        assertRefused(("[\r\n" + B + ",\r\n  {\"n\": x}]").getBytes(UTF_8), "line 3: bad JSON at column 9: 'x'");
        assertRefused("[ {\r\"n\" 1}]".getBytes(UTF_8), "line 2: bad JSON at column 5: expected ':'");
        assertRefused(("[" + B + "," + B).getBytes(UTF_8), "the text ends before the array is closed");
        assertRefused(("[" + B + ",").getBytes(UTF_8), "the text ends before the array is closed");
        assertRefused(("[" + B + ",[]]").getBytes(UTF_8), "column 10: expected an object");
        assertRefused(("[" + B + "]" + B).getBytes(UTF_8), "expected nothing after the array");
        assertRefused("{\n}\n[]".getBytes(UTF_8), "line 3: bad JSON at column 1: expected an object");
        assertRefused(("[" + B + ",]").getBytes(UTF_8), "column 10: expected an object");
        assertRefused(("[" + B + B + "]").getBytes(UTF_8), "expected ',' or ']'");
        assertRefused(("[" + B + "]x").getBytes(UTF_8), "expected nothing after the array");
    }

    @Test
    void aLineWithNoEndIsRefusedBeforeItFillsTheHeap() {
        byte[] endless = new byte[65 << 20];
        Arrays.fill(endless, (byte) ' ');
        assertRefused(endless, "line 1: longer than 64 MiB");
    }

    private static void assertRefused(byte[] saved, String message) {
        assertThatThrownBy(() -> read(new ByteArrayInputStream(saved)))
                .isInstanceOf(InputException.class)
                .hasMessageContaining(message);
    }
}
