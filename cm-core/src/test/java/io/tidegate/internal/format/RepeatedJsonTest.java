package io.tidegate.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The parser is the judge of the shortcut. */
class RepeatedJsonTest {
    private static final String LINE =
            "{\"n\":-10,\"x\": 0.25, \"s\":\"a b\",\"t\":true,\"f\":false,\"z\":null,\"in\":{\"n\":0,\"e\":{}}}";

    @Test
    void anyChangeOfOneByteIsReadAsTheParserReadsItOrLeftToIt() {
        Format format = DynamicEvent.fromJson(LINE).format();
        assertThat(agrees(format, LINE.getBytes(UTF_8))).isTrue();

        for (int at = 0; at < LINE.length(); at++) {
            String before = LINE.substring(0, at);
            assertThat(agrees(format, before.getBytes(UTF_8))).isFalse();
            agrees(format, (before + LINE.substring(at + 1)).getBytes(UTF_8));
            for (int b = 0; b < 256; b++) {
                for (String after : new String[] {LINE.substring(at), LINE.substring(at + 1)}) {
                    byte[] changed = (before + "?" + after).getBytes(UTF_8);
                    changed[at] = (byte) b;
                    agrees(format, changed);
                }
            }
        }
    }

    @Test
    void numbersOfEveryLengthKeepTheirValueAndKind() {
        Format whole = DynamicEvent.fromJson("{\"v\":1}").format();
        Format decimal = DynamicEvent.fromJson("{\"v\":1.5}").format();
        var random = new Random(1);
        int taken = 0;
        for (int i = 0; i < 50_000; i++) {
            String number = (random.nextBoolean() ? "-" : "")
                    + digits(random)
                    + (random.nextBoolean() ? "." + digits(random) : "");
            byte[] line = ("{\"v\":" + number + "}").getBytes(UTF_8);
            taken += agrees(whole, line) ? 1 : 0;
            taken += agrees(decimal, line) ? 1 : 0;
        }
        assertThat(taken).isGreaterThan(10_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"", "\\", "\\n", "\t", "é"})
    void aKeyThatNeedsEscapingOrDecodingIsLeftToTheParser(String key) {
        Format format = Format.builder().add(key, Format.Kind.LONG).build();

        assertThat(agrees(format, ("{\"" + key + "\":1}").getBytes(UTF_8))).isFalse();
    }

    @Test
    void linesThatChangeShapeEachGetTheirOwnFormat() {
        for (String value : "1 2 2.5 -0 null 3 \"é\" \"a\" [1] [2] 1e400 null {} {\"a\":1} {\"a\":2}".split(" ")) {
            byte[] line = ("{\"v\":" + value + "}").getBytes(UTF_8);

            assertThat(DynamicEvent.fromJson(line, 0, line.length)).isEqualTo(parsed(new String(line, UTF_8)));
        }
    }

    private static String digits(Random random) {
        var text = new StringBuilder();
        random.ints(1 + random.nextInt(21), 0, 10).forEach(text::append);
        return text.toString();
    }

    /** Returns whether the shortcut took the line, which stands before a brace that is not part of it. */
    private static boolean agrees(Format format, byte[] line) {
        String text = new String(line, UTF_8);
        DynamicEvent event = RepeatedJson.read(format, (text + "}").toCharArray(), text.length());
        if (event != null) {
            assertThat(event).as(text).isEqualTo(parsed(text));
        }
        return event != null;
    }

    private static DynamicEvent parsed(String text) {
        return JsonReader.parse(text.toCharArray(), text.length());
    }
}
