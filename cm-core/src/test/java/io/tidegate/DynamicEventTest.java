package io.tidegate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.internal.format.Wire;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DynamicEventTest {
    private static String acrossTheWire(String json) {
        byte[] padded = ("xx" + json + "yy").getBytes(UTF_8);
        DynamicEvent sent = DynamicEvent.fromJson(padded, 2, padded.length - 4);
        DynamicEvent received = Wire.send(sent, DynamicEvent.class);
        assertThat(received.equals(sent)).isTrue();
        assertThat(received.hashCode()).isEqualTo(DynamicEvent.fromJson(json).hashCode());
        return received.toJson();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{}",
                "{\"z\":1,\"a\":null,\"\":true,\"m\":{\"y\":{},\"x\":[]}}",
                "{\"a\":[1,2],\"b\":[1.5],\"c\":[true],\"d\":[\"x\"],\"e\":[[1],[2]],\"f\":[{\"k\":1},{\"k\":2}]}",
                "{\"a\":[1,2.5,null,\"x\",[1,2],{\"z\":[false],\"a\":{\"b\":1}}],\"b\":[{\"k\":1},{\"j\":2}]}",
                "{\"a\":9223372036854775807,\"b\":9223372036854775808,\"c\":-123456789012345678901234567890}",
                "{\"a\":0.1,\"b\":0.10000000000000001,\"c\":1E+400,\"d\":1E-400,\"e\":-0.0,\"f\":2.0E23}",
                "{\"a\":1700000000.123,\"b\":0.00001,\"c\":20000000.0}",
                "{\"é€😀\":\"é€😀\\\"\\\\\\n\\u0000\",\"lone\":\"\\udc00x\\ud800\"}"
            })
    void jsonComesOutAsItWentIn(String json) {
        assertThat(acrossTheWire(json)).isEqualTo(json);
    }

    @Test
    void noNumberChangesInValue() {
        var random = new Random(1);
        for (int i = 0; i < 30_000; i++) {
            String digits = Long.toString(random.nextLong() >> random.nextInt(64));
            String number = digits + (i % 2 == 0 ? "." + random.nextInt(1000) : "e" + (random.nextInt(700) - 350));
            String out = DynamicEvent.fromJson("{\"n\":" + number + "}").toJson();
            assertThat(new BigDecimal(out.substring(5, out.length() - 1))).isEqualByComparingTo(number);
        }
    }

    @Test
    void objectsTooDeepOrWideForAFormatStillArrive() {
        String deep = "{\"a\":".repeat(256) + "1" + "}".repeat(256);
        String lists = "{\"a\":" + "[".repeat(255) + "]".repeat(255) + "}";
        String wide = IntStream.range(0, 20_000)
                .mapToObj(i -> "\"k" + i + "\":" + i)
                .collect(Collectors.joining(",", "{", "}"));
        for (String json : List.of(deep, lists, "{\"wide\":" + wide + "}")) {
            assertThat(acrossTheWire(json)).isEqualTo(json);
        }
        assertThatThrownBy(() -> DynamicEvent.fromJson("{\"a\":" + deep + "}")).hasMessageContaining("256 levels");
        assertThatThrownBy(() -> DynamicEvent.fromJson(wide)).hasMessageContaining("20000 keys");
        assertThatThrownBy(() -> DynamicEvent.fromJson(wide.replace("k99\"", "k2\"")))
                .hasMessageContaining("\"k2\" appears twice");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``               | 1  | the text is empty
            [1]              | 1  | an event is an object
            {"a":1} x        | 9  | there is more text after the object
            {"a":1}{}        | 8  | there is more text after the object
            {"a":1,"a":2}    | 8  | the key "a" appears twice
            {"a":1           | 7  | the text ends before
            {"a":"x          | 8  | the text ends before
            {"a":[1,         | 9  | the text ends before
            {a:1}            | 2  | expected a key in double quotes, but found 'a'
            {"a":1,}         | 8  | expected a key in double quotes, but found '}'
            {"é" 1}          | 6  | expected ':' after the key
            {"a":1 "b":2}    | 8  | expected ',' or '}'
            {"a":[1 2]}      | 9  | expected ',' or ']'
            {"a":[1}         | 8  | did not expect '}'
            {"a":}           | 6  | expected a value
            {"a":'x'}        | 6  | expected a value, but found a single quote
            {"a":NaN}        | 6  | 'NaN' is not a JSON value
            {"a":True}       | 6  | 'True' is not a JSON value
            {"a":007}        | 7  | a number is malformed
            {"a":"\\q"}      | 8  | a backslash starts an escape
            {"\\ud800":1}    | 9  | a key holds half of a surrogate pair
            {"a":1e9999999999} | 6 | a number's exponent is too large
            """)
    void badJsonIsExplainedWithItsColumn(String json, int column, String cause) {
        byte[] bytes = json.getBytes(UTF_8);
        assertThatThrownBy(() -> DynamicEvent.fromJson(bytes, 0, bytes.length))
                .isInstanceOf(FormatException.class)
                .hasMessageStartingWith("bad JSON at column " + column + ": " + cause);
    }

    @Test
    void damagedJsonIsOnlyEverAFormatException() {
        byte[] good = "{\"a\":[1,-2.5e3,{\"é\":null}],\"b\":\"x\\u0041\",\"c\":true}".getBytes(UTF_8);
        var random = new Random(2);
        int refused = 0;
        for (int i = 0; i < 20_000; i++) {
            byte[] bad = good.clone();
            bad[random.nextInt(bad.length)] = (byte) random.nextInt();
            try {
                DynamicEvent.fromJson(bad, 0, i % 2 == 0 ? bad.length : random.nextInt(bad.length));
            } catch (FormatException e) {
                assertThat(e.getMessage()).startsWith("bad JSON at ").doesNotContain("Feature", "Source");
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(10_000);
    }

    @Test
    void bytesThatAreNotUtf8AreRefused() {
        byte[] overlong = {'{', '"', (byte) 0xC0, (byte) 0x80, '"', ':', '1', '}'};
        assertThatThrownBy(() -> DynamicEvent.fromJson(overlong, 0, overlong.length))
                .hasMessageContaining("column 3: the bytes are not UTF-8");
    }

    @Test
    void eventsOfOneShapeShareAFormat() {
        Format first = DynamicEvent.fromJson("{\"a\":1,\"b\":{\"c\":[\"x\"]},\"d\":null}")
                .format();
        DynamicEvent.fromJson("{\"other\":1}");
        assertThat(DynamicEvent.fromJson("{\"a\":2,\"b\":{\"c\":[\"y\",\"z\"]},\"d\":null}")
                        .format())
                .isSameAs(first)
                .hasToString("{a: long, b: {c: string[]}, d: any}");
    }

    @Test
    void valuesThatJsonLacksPrintAsStrings() throws IOException {
        record Odd(double nan, float low, byte[] bytes, Block block, char c, Duration d, Map<Integer, Float> map) {}
        byte[] data = new byte[40_000];
        new Random(3).nextBytes(data);
        var block = (Block) Proxy.newProxyInstance(
                Block.class.getClassLoader(),
                new Class<?>[] {Block.class},
                (self, method, arguments) -> arguments == null
                        ? (Object) (long) data.length
                        : ByteBuffer.wrap(data).get(((Long) arguments[0]).intValue(), (byte[]) arguments[1]));
        var odd =
                new Odd(Double.NaN, Float.NEGATIVE_INFINITY, data, block, '"', Duration.ofMillis(1500), Map.of(1, .1f));
        var out = new ByteArrayOutputStream();
        Wire.send(odd, DynamicEvent.class).writeJson(out);
        String base64 = Base64.getEncoder().encodeToString(data);
        assertThat(out.toString(UTF_8))
                .isEqualTo("{\"nan\":\"NaN\",\"low\":\"-Infinity\",\"bytes\":\"" + base64 + "\",\"block\":\"" + base64
                        + "\",\"c\":\"\\\"\",\"d\":\"PT1.5S\",\"map\":{\"1\":0.1}}");
    }

    @Test
    void anEventCannotBeChangedThroughItsArrays() {
        record Grid(long n, List<int[]> rows) {}
        int[] row = {1, 2};
        DynamicEvent event = DynamicEvent.of(Format.of(Grid.class), 7, List.of(row));
        row[0] = 9;
        ((int[]) ((List<?>) event.get("rows")).get(0))[1] = 9;
        assertThat(event).hasToString("{n=7, rows=[[1, 2]]}");
        assertThat(event).isEqualTo(DynamicEvent.of(event.format(), 7L, new int[][] {{1, 2}}));
        assertThat(event).isNotEqualTo(DynamicEvent.of(event.format(), 7L, new int[][] {{1, 3}}));
    }

    @Test
    void aValueThatDoesNotSuitItsFieldIsNamed() {
        record Sample(long n, double[] xs) {}
        Format format = Format.of(Sample.class);
        assertThatThrownBy(() -> DynamicEvent.of(format, null, null)).hasMessageContaining("'n' takes long");
        assertThatThrownBy(() -> DynamicEvent.of(format, 1, List.of("x"))).hasMessageContaining("'xs[]' takes double");
        assertThatThrownBy(() -> DynamicEvent.of(format, 1)).hasMessageContaining("1 values for the 2 fields");
        assertThatThrownBy(() -> DynamicEvent.of(format, 1, null).get("m")).hasMessageContaining("no field 'm'");
    }
}
