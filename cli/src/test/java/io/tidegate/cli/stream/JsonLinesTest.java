package io.tidegate.cli.stream;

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
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonLinesTest {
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
        InputStream blocked = new InputStream() {
            @Override
            public int read() {
                throw new AssertionError("read on, which would block on a pipe");
            }
        };
        var source = new SequenceInputStream(new ByteArrayInputStream((B + lineEnd).getBytes(UTF_8)), blocked);
        assertThat(new JsonLines("in", source).next()).isEqualTo(DynamicEvent.fromJson(B));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\n", MARK})
    void anEmptyInputHasNoEvents(String text) {
        assertThat(read(new ByteArrayInputStream(text.getBytes(UTF_8)))).isEmpty();
    }

    @Test
    void lineNumbersCountBlankLinesAndCountCrLfOnce() {
        assertRefused((B + "\r\n\r\n{\"n\":\r\n").getBytes(UTF_8), "in, line 3: ");
    }

    @Test
    void textInAnotherEncodingIsRefusedWithItsPlace() {
        assertRefused((B + "\n{\"a\":\"ü\"}").getBytes(ISO_8859_1), "in, line 2: not valid UTF-8 at byte 7 (0xFC)");
        assertRefused(B.getBytes(UTF_16LE), "line 1: holds zero bytes");
        assertRefused(B.getBytes(UTF_16BE), "line 1: holds zero bytes");
    }

    @Test
    void brokenUtf16IsRefusedOnItsOwnLine() {
        byte[] whole = (MARK + B + "\n" + B).getBytes(UTF_16BE);
        assertRefused(Arrays.copyOf(whole, whole.length - 1), "line 2: the UTF-16 text ends in the middle");
        whole[whole.length - 4] = (byte) 0xDC;
        assertRefused(whole, "line 2: not valid UTF-16");
    }

    @Test
    void otherLayoutsOfJsonAreRefusedWithTheCure() {
        assertRefused(("[" + B + "]").getBytes(UTF_8), "jq -c '.[]'");
        assertRefused("{\n  \"n\": 2\n}".getBytes(UTF_8), "jq -c .");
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

    private static List<DynamicEvent> read(InputStream source) {
        var lines = new JsonLines("in", source);
        return Stream.generate(lines::next).takeWhile(event -> event != null).toList();
    }

    private static InputStream inPieces(byte[] bytes, int piece) {
        return new ByteArrayInputStream(bytes) {
            @Override
            public int read(byte[] target, int offset, int length) {
                return super.read(target, offset, Math.min(length, piece));
            }
        };
    }
}
