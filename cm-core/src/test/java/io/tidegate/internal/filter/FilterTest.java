package io.tidegate.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Block;
import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.format.Wire;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilterTest {
    enum Level {
        LOW,
        HIGH
    }

    record Point(int x, int y) {}

    record Sample(
            String sensor,
            double value,
            long count,
            float ratio,
            char grade,
            Integer missing,
            Level level,
            UUID id,
            Point at,
            Point nowhere,
            byte[] raw,
            Point[] path,
            Map<Level, Short> byLevel,
            Map<Integer, String> byNumber,
            Map<String, String> sorted,
            Block cells) {}

    private static final AttrList ATTRS = AttrList.parse("rank=3, a.b=x, site={rack=7}, zones=1|2");
    private static final Sample SAMPLE = sample();

    private static Sample sample() {
        Map<String, String> sorted = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        sorted.put("Key", "v");
        sorted.put("none", null);
        Block cells = (Block) Proxy.newProxyInstance(
                Block.class.getClassLoader(),
                new Class<?>[] {Block.class},
                (self, method, arguments) -> switch (method.getName()) {
                    case "length" -> 1L << 33;
                    case "equals" -> self == arguments[0];
                    default -> throw new UnsupportedOperationException(method.getName());
                });
        return new Sample(
                "t1",
                21.5,
                Long.MAX_VALUE,
                0.1f,
                'A',
                null,
                Level.HIGH,
                new UUID(0, 1),
                new Point(1, 2),
                null,
                new byte[] {-1},
                new Point[] {new Point(3, 4)},
                Map.of(Level.LOW, (short) 5),
                Map.of(7, "seven"),
                sorted,
                cells);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '~', textBlock = """
            value > 20 && value * 2 == 43 && 7 / 2 == 3;                       true
            count < 9223372036854775807.0;                                     true
            ratio == 0.1;                                                      false
            grade == 'A' && level == 'HIGH' && id.endsWith('-000000000001');   true
            at.x + at['y'] == path[0].x && raw[0] == -1 && raw[0.0] < 0;       true
            size(cells) == 8589934592 && cells != null && size(at) == 2;       true
            byLevel.LOW == 5 && !('HIGH' in byLevel) && byNumber[7] > 's';     true
            7.0 in byNumber && !(4294967303 in byNumber) && 'x' in at;         true
            'key' in sorted;                                                   false
            'none' in sorted && !has(sorted.none) && has(sorted.Key);          true
            attrs.rank == 3 && attrs['a.b'] == 'x' && attrs.site.rack > 6;     true
            2 in attrs.zones && !has(attrs.other) && !has(path[1]);            true
            has(missing) || has(nowhere);                                      false
            missing == null && missing != 1;                                   true
            '\\uffff' < '\\U0001F600' && size('\\U0001F600') == 1;             true
            0.0 / 0.0 != 0.0 / 0.0 && !(0.0 / 0.0 >= 0) && -0.0 == 0;          true
            duration('-1.5s') + duration('2s') == duration('500ms');           true
            (-count - 1) % -1 == 0;                                            true
            missing > 1;                                                       error
            nowhere.x == 1;                                                    error
            has(nowhere.x);                                                    error
            attrs.other == 1;                                                  error
            raw[0.5] == 1;                                                     error
            count + 1 > 0;                                                     error
            (-count - 1) / -1 > 0;                                             error
            count % 0 == 0;                                                    error
            timestamp(sensor) > timestamp('2030-01-01T00:00:00Z');             error
            missing > 1 || value > 1;                                          true
            missing > 1 && value < 1;                                          false
            missing > 1 || value < 1;                                          error
            """)
    void aRecordAndItsDecodedCopyAgree(String text, String expected) {
        assertThat(new Verdict(text, Sample.class).of(SAMPLE, ATTRS)).isEqualTo(expected);
        assertThat(new Verdict(text, DynamicEvent.class).of(Wire.send(SAMPLE, DynamicEvent.class), ATTRS))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '~', textBlock = """
            {"a": 1};                              b == 1;                                       error
            {"a": 1};                              !has(b) && has(a);                            true
            {"a": "x"};                            a > 1;                                        error
            {"a": "x"};                            a == 1;                                       false
            {"a": 1};                              a;                                            error
            {"content-type": "x"};                 `content-type` == 'x';                        true
            {"attrs": {"rank": 4}};                attrs.rank == 4;                              true
            {"a": [1, {"b": [2.5]}]};              a[1].b == [2.5];                              true
            {"a": 18446744073709551617};           a > 18446744073709551616.0 && a < 1.0 / 0.0;  true
            {"a": 18446744073709551617};           a + 1 > 0;                                    error
            {"a": 0.10000000000000000001};         a > 0.1 && a * 10 > 1;                        true
            {"a": "2030-01-01T00:00:00Z"};         timestamp(a) < timestamp('2031-01-01T00:00:00Z'); true
            {"a": "2030-02-31T00:00:00Z"};         timestamp(a) < timestamp('2031-01-01T00:00:00Z'); error
            """)
    void jsonIsTypedEventByEvent(String json, String text, String expected) {
        assertThat(new Verdict(text, DynamicEvent.class).of(DynamicEvent.fromJson(json), ATTRS))
                .isEqualTo(expected);
    }

    @Test
    void onePredicateFollowsChangingFormats() {
        var predicate = Filter.parse("n % 2 == 0").bind(DynamicEvent.class);
        for (int n = 0; n < 300; n++) {
            String json = n % 3 == 0 ? "{\"n\": %d}" : n % 3 == 1 ? "{\"k%1$d\": 1, \"n\": %1$d}" : "{\"m\": %d}";
            assertThat(predicate.test(DynamicEvent.fromJson(json.formatted(n)), ATTRS))
                    .isEqualTo(n % 3 != 2 && n % 2 == 0);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '~', textBlock = """
            ~~;                       1;  expected a value or a field, but found the end
            a = 1;                    3;  did you mean '=='?
            a > 1 and b;              7;  expected an operator
            (a > 1;                   7;  expected ')'
            a == 'x;                  6;  not closed
            a == 'x\\q';              8;  invalid escape
            a == '\\ud800';           7;  invalid escape
            a > 9223372036854775808;  5;  does not fit
            1 + 2;                    3;  expected a condition
            has(1);                   5;  has takes a field
            size(a, b) > 0;           1;  takes one argument
            a > timestamp('noon');    15; expected a timestamp such as
            a > duration('3 days');   14; expected a duration such as
            a ? b : c;                3;  not supported
            a.matches('x');           3;  not supported
            a.exists(x, x > 1);       3;  not supported
            int(a) > 1;               1;  not supported
            a == {'k': 1};            6;  not supported
            a == 1u;                  6;  not supported
            a == b'x';                6;  not supported
            a + 'x' == b;             3;  not supported
            """)
    void badTextIsRefusedWithItsColumn(String text, int column, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Filter.parse(text))
                .withMessageStartingWith("bad filter at column " + column + ": ")
                .withMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '~', textBlock = """
            vaule > 1;             1;  the nearest is 'value'
            has(path[0].xx);       13; no field 'xx' in {x: int, y: int}
            sensor > 1;            8;  cannot compare field 'sensor' (string) with a value of type long
            at.x in [1, 'a'];      6;  cannot compare field 'at.x' (int)
            value;                 1;  expected a condition, but found field 'value' (double)
            value.startsWith('a'); 1;  expected a string
            value % 2 == 0;        7;  not supported between field 'value'
            byNumber.a == 'x';     10; cannot index field 'byNumber'
            at == nowhere;         4;  not supported
            """)
    void whatDoesNotSuitARecordFailsAtBindWithTheField(String text, int column, String cause) {
        Filter filter = Filter.parse(text);
        assertThatThrownBy(() -> filter.bind(Sample.class))
                .isInstanceOf(FormatException.class)
                .hasMessageStartingWith("bad filter at column " + column + ": ")
                .hasMessageContaining(cause);
        assertThat(filter.bind(DynamicEvent.class).test(DynamicEvent.fromJson("{}"), ATTRS))
                .isFalse();
    }

    @Test
    void lengthAndDepthAreBounded() {
        String longest = "at.x<0||".repeat(511) + "at.x > 0";
        assertThat(Filter.parse(longest).bind(Sample.class).test(SAMPLE, ATTRS)).isTrue();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Filter.parse(longest + " "))
                .withMessageContaining("the limit is 4096");
        for (String part : List.of("(", "[", "!", "-", "a+", "a.", "a[", "a==", "size(", "a[0].")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Filter.parse(part.repeat(4000 / part.length()) + "a"))
                    .withMessageContaining("more than 64 deep");
        }
    }

    @Test
    void anAccessorThatThrowsIsAnEvaluationError() {
        record Broken(int n, int m) {
            @Override
            public int n() {
                throw new IllegalStateException();
            }
        }
        assertThat(new Verdict("n > 0", Broken.class).of(new Broken(1, 1), ATTRS))
                .isEqualTo("error");
        assertThat(new Verdict("n > 0 || m > 0", Broken.class).of(new Broken(1, 1), ATTRS))
                .isEqualTo("true");
    }

    @Test
    void primitivesStringsAndErrorsMakeNoGarbage() {
        Filter filter = Filter.parse("(count + 1 > 0 || missing > 1 || value * 2 > count / 0 || at.x + 1000 > ratio)"
                + " && sensor.startsWith('t') && grade < 'B' && level in ['LOW', 'HIGH'] && raw[0] < 0");
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        for (Object event : List.of(SAMPLE, Wire.send(SAMPLE, DynamicEvent.class))) {
            var predicate = filter.bind(event.getClass());
            int rounds = 50_000;
            long allocated = 0;
            for (int pass = 0; pass < 2; pass++) {
                int matches = 0;
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int i = 0; i < rounds; i++) {
                    matches += predicate.test(event, ATTRS) ? 1 : 0;
                }
                allocated = threads.getCurrentThreadAllocatedBytes() - before;
                assertThat(matches).isEqualTo(rounds);
            }
            assertThat(allocated).isLessThan(rounds);
        }
    }
}
