package io.tidegate.attr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FormsTest {
    @Test
    void settingsNeedNoQuotes() {
        String text = "transport=fabric|socket, memory.receive=2GiB, pull.windows=0ms..200ms|500ms..600ms,"
                + " address=[::1]:7000";
        var list = AttrList.parse(text);
        assertThat(list.value("transport")).contains(List.of("fabric", "socket"));
        assertThat(list.value("address")).contains("[::1]:7000");
        assertThat(list).hasToString(text);
        assertThat(AttrList.parse(" a = x y ,\n b = 1 | 2 , ")).hasToString("a=\"x y\", b=1|2");
        assertThat(AttrList.parse(" ")).isEqualTo(AttrList.empty());
    }

    @Test
    void canonicalScalarsGetTheirType() {
        assertThat(AttrList.parse("v=7|-7|1.5|0.0001|true").value("v")).contains(List.of(7L, -7L, 1.5, 0.0001, true));
    }

    @ParameterizedTest
    @ValueSource(strings = {"007", "1.10", "+1", "-0", "1e3", "1.", "True", "NaN", "9223372036854775808", "10.0.0.1"})
    void whateverWouldPrintDifferentlyStaysText(String word) {
        assertThat(AttrList.parse("v=" + word).value("v")).contains(word);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            a;            2; expected '='
            a=;           3; expected a value
            a=x|;         5; expected a value
            a=1,,b=2;     5; expected a name
            a=1, a=2;     6; 'a' is set twice
            a=1 b=2;      6; separate attributes with commas
            a="x;         3; never closed
            a="x"y;       6; expected ','
            a="\\q";      4; unknown escape
            a={b=1;       7; expected ',' or '}'
            a=(b;         5; expected '|' or ')'
            """)
    void textErrorsGiveTheColumn(String text, int column, String problem) {
        assertThatThrownBy(() -> AttrList.parse(text))
                .isInstanceOf(AttrException.class)
                .hasMessageContainingAll("column " + column + " ", problem);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "[]",
                "{",
                "{\"a\":[1",
                "{} {}",
                "{\"a\":null}",
                "{\"a\":1,\"a\":2}",
                "{\"\":1}",
                "{\"a\":1e999}",
                "{\"a\":99999999999999999999}"
            })
    void badJsonIsRefusedWithItsPlace(String json) {
        assertThatThrownBy(() -> AttrList.fromJson(json))
                .isInstanceOf(AttrException.class)
                .hasMessageContaining("line 1, column ");
    }

    @Test
    void jsonAndBinaryLayoutsAreFixed() {
        var list = AttrList.parse("a=1|true|false|2.0, b={c=x}");
        assertThat(list.toJson()).isEqualTo("{\"a\":[1,true,false,2.0],\"b\":{\"c\":\"x\"}}");
        assertThat(list.toBytes())
                .isEqualTo(hex("02000000 0100000061 05 04000000 020100000000000000 01 00 030000000000000040"
                        + " 0100000062 06 01000000 0100000063 04 0100000078"));
    }

    @ParameterizedTest
    @CsvSource({
        "010000, bytes end",
        "ffffffff, count of 4294967295",
        "01000000 ffffff7f, count of 2147483647",
        "01000000 0100000061 07, unknown type 7",
        "01000000 01000000ff 00, not UTF-8",
        "01000000 0100000061 03 000000000000f87f, NaN",
        "02000000 0100000061 00 0100000061 01, set twice"
    })
    void badBytesAreRefusedAndNotConsumed(String bytes, String problem) {
        var buffer = ByteBuffer.wrap(hex(bytes));
        assertThatThrownBy(() -> AttrList.readFrom(buffer))
                .isInstanceOf(AttrException.class)
                .hasMessageContaining(problem);
        assertThat(buffer.position()).isZero();
    }

    @Test
    void everyWayInHasTheSameDepthLimit() {
        var deepest = AttrList.parse("a={".repeat(31) + "a=1" + "}".repeat(31));
        assertThat(AttrList.fromJson(deepest.toJson())).isEqualTo(deepest);
        assertThat(AttrList.readFrom(ByteBuffer.wrap(deepest.toBytes()))).isEqualTo(deepest);

        List<Runnable> deeper = List.of(
                () -> AttrList.empty().with("a", deepest),
                () -> AttrList.parse("a={" + deepest + "}"),
                () -> AttrList.parse(deepest + "|2"),
                () -> AttrList.parse("a=" + "(".repeat(100_000)),
                () -> AttrList.fromJson("{\"a\":" + deepest.toJson() + "}"),
                () -> AttrList.readFrom(ByteBuffer.wrap(
                        hex("01000000 0100000061 06" + HexFormat.of().formatHex(deepest.toBytes())))));
        for (Runnable attempt : deeper) {
            assertThatThrownBy(attempt::run).isInstanceOf(AttrException.class).hasMessageContaining("32 deep");
        }
    }

    @Test
    void writerAndReaderHaveTheSameCountLimit() {
        var most = AttrList.empty().with("a", Collections.nCopies(65_535, false));
        assertThat(AttrList.readFrom(ByteBuffer.wrap(most.toBytes()))).isEqualTo(most);
        assertThatThrownBy(() -> most.with("b", 1).toBytes()).hasMessageContaining("at most 65536");
        var tooMany = ByteBuffer.wrap(hex("01000000 0100000061 05 00000100" + "00".repeat(65_536)));
        assertThatThrownBy(() -> AttrList.readFrom(tooMany)).hasMessageContaining("at most 65536");
    }

    private static byte[] hex(String text) {
        return HexFormat.of().parseHex(text.replace(" ", ""));
    }
}
