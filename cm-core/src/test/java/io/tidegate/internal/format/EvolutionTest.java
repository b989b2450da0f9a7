package io.tidegate.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.internal.format.Everything.Colour;
import io.tidegate.internal.format.Everything.Point;
import io.tidegate.mapping.Default;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvolutionTest {
    private record Natural(
            @Default("0") int n,
            @Default("0") double d,
            @Default("0") float f,
            Instant at,
            Duration took,
            UUID id,
            Colour colour,
            List<Double> xs,
            List<Point> points,
            Map<String, Integer> counts,
            byte[] raw) {}

    @Test
    void fieldsAreAddedRemovedReorderedAndWidenedInBothDirections() {
        record Old(int a, String gone, float b, short c, byte d, int e) {}
        record New(
                double b,
                @Default("true") boolean flag,
                long a,
                String name,
                float c,
                int d,
                double e,
                Long l,
                @Default("0.5") float f) {}
        var widened = new New(1.5, true, -1, null, -2, -3, 4, null, 0.5f);
        assertThat(Wire.send(new Old(-1, "x", 1.5f, (short) -2, (byte) -3, 4), New.class))
                .isEqualTo(widened);
        record Older(int a, String gone, float b, byte d) {}
        assertThat(Wire.send(widened, Older.class)).isEqualTo(new Older(-1, null, 1.5f, (byte) -3));
    }

    @Test
    void fieldsOfEveryTypeCanBeSkipped() {
        record Last(long last) {}
        assertThat(Wire.send(Everything.sample(), Last.class)).isEqualTo(new Last(42));
        var json = DynamicEvent.fromJson(
                "{\"a\":[null,true,1,1.5,\"x\",[1],{\"k\":1e999},99999999999999999999],\"last\":7}");
        assertThat(Wire.send(json, Last.class)).isEqualTo(new Last(7));
    }

    @Test
    void theRulesApplyInsideContainers() {
        record Wide(Long x, double y) {}
        record Sent(int[] a, List<Float> b, Map<Integer, Point> c, Colour[] d, List<String> e, Integer f) {}
        record Read(List<Long> a, double[] b, Map<Long, Wide> c, List<String> d, Colour[] e, long f) {}
        var sent = new Sent(
                new int[] {1},
                List.of(2f, 3f),
                Map.of(3, new Point(4, 5)),
                new Colour[] {Colour.GREEN},
                List.of("BLUE", "RED"),
                6);
        Read read = Wire.send(sent, Read.class);
        assertThat(read.a()).containsExactly(1L);
        assertThat(read.b()).containsExactly(2, 3);
        assertThat(read.c()).isEqualTo(Map.of(3L, new Wide(4L, 5)));
        assertThat(read.d()).containsExactly("GREEN");
        assertThat(read.e()).containsExactly(Colour.BLUE, Colour.RED);
        assertThat(read.f()).isEqualTo(6);
    }

    @Test
    void formatsThatCannotBeBridgedFailBeforeAnyEvent() {
        record Label(String x) {}
        record Labels(List<Label> points) {}
        record Fraction(double n) {}
        record Empty() {}
        assertThatThrownBy(() -> Codecs.decoder(Format.of(Labels.class), Natural.class))
                .isInstanceOf(FormatException.class)
                .hasMessageContaining("'Natural.points[].x' is sent as string, which cannot be read as int");
        assertThatThrownBy(() -> Codecs.decoder(Format.of(Fraction.class), Natural.class))
                .hasMessageContaining("'Natural.n' is sent as double");
        assertThatThrownBy(() -> Codecs.decoder(Format.of(Labels.class), Point.class))
                .hasMessageContainingAll("no field in common", "{x: int, y: int}", "points");
        assertThatThrownBy(() -> Codecs.decoder(Format.of(Empty.class), Point.class))
                .hasMessageContaining("no field in common");
        assertThatThrownBy(() -> Codecs.decoder(Format.of(Point.class), Empty.class))
                .hasMessageContaining("no field in common");
    }

    @Test
    void jsonReadsAsANaturalRecord() {
        var json = DynamicEvent.fromJson("""
                {"n": 1, "d": 2, "f": 0.1, "at": "2030-01-31T13:00:00+01:00", "took": "PT2S", "colour": "RED",
                 "id": "00000000-0000-0001-0000-00000000000A", "xs": [1, 0.10000000000000001, null],
                 "points": [{"x": 1, "z": [0], "y": 3}, {"y": 2, "x": 4}, null], "counts": {"a": 1, "b": null},
                 "raw": "AQI="}""");
        Natural read = Wire.send(json, Natural.class);
        assertThat(read.raw()).containsExactly(1, 2);
        assertThat(read.counts()).containsEntry("a", 1).containsEntry("b", null).hasSize(2);
        assertThat(read)
                .isEqualTo(new Natural(
                        1,
                        2,
                        0.1f,
                        Instant.parse("2030-01-31T12:00:00Z"),
                        Duration.ofSeconds(2),
                        new UUID(1, 10),
                        Colour.RED,
                        Arrays.asList(1.0, 0.1, null),
                        Arrays.asList(new Point(1, 3), new Point(4, 2), null),
                        read.counts(),
                        read.raw()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"n": 2147483648}            | 'Natural.n' is 2147483648
            {"n": 99999999999999999999}  | 'Natural.n' is 99999999999999999999
            {"d": 9007199254740993}      | 'Natural.d' is 9007199254740993
            {"d": 9223372036854775807}   | 'Natural.d' is 9223372036854775807
            {"d": 1e999}                 | 'Natural.d' is 1E+999
            {"f": 1e39}                  | 'Natural.f' is 1.0E39
            {"f": 1e-60}                 | 'Natural.f' is 1.0E-60
            {"at": "noon"}               | 'Natural.at' is "noon"
            {"id": "1-2-3-4-5"}          | 'Natural.id' is "1-2-3-4-5"
            {"colour": "PINK"}           | 'Natural.colour' is "PINK"
            {"xs": [1, "x"]}             | 'Natural.xs[]' is "x"
            {"points": [null, {"z": 1}]} | 'Natural.points[]' {x: int, y: int} has no field in common
            """, quoteCharacter = '`')
    void aValueThatDoesNotFitFailsItsEventAndNamesTheField(String json, String message) {
        var event = DynamicEvent.fromJson(json);
        assertThat(Codecs.decoder(event.format(), Natural.class)).isNotNull();
        assertThatThrownBy(() -> Wire.send(event, Natural.class))
                .isInstanceOf(FormatException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aConstructorThatThrowsIsNamedByItsField() {
        record Positive(int x) {
            Positive {
                if (x <= 0) {
                    throw new IllegalArgumentException("x must be positive");
                }
            }
        }
        record Holder(Positive inner) {}
        assertThatThrownBy(() -> Wire.send(DynamicEvent.fromJson("{\"inner\":{\"x\":0}}"), Holder.class))
                .isInstanceOf(FormatException.class)
                .hasMessageContainingAll("'Holder.inner'", "x must be positive")
                .hasCauseInstanceOf(IllegalArgumentException.class);
    }
}
