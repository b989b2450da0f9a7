package io.tidegate.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.mapping.Convert;
import io.tidegate.mapping.Converter;
import io.tidegate.mapping.Default;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.Set;
import org.junit.jupiter.api.Test;

class EverydayTypesTest {
    private static final ZonedDateTime REPEATED_HOUR = ZonedDateTime.of(
                    2030, 10, 27, 2, 30, 0, 0, ZoneId.of("Europe/Paris"))
            .withLaterOffsetAtOverlap();

    record Pair<A, B>(A first, B[] rest) {}

    sealed interface Outcome<T> {
        record Done<V>(V value) implements Outcome<V> {}

        record Failed<V>(String why) implements Outcome<V> {}
    }

    static final class UriText implements Converter<URI, String> {
        @Override
        public String toSent(URI value) {
            return value.toString();
        }

        @Override
        public URI fromSent(String sent) {
            return URI.create(sent);
        }
    }

    record Links(
            @Convert(UriText.class) URI home,
            @Convert(UriText.class) Map<URI, List<URI>> more) {}

    /** Through its own bytes, a dynamic event, and JSON. */
    private static void assertSurvives(Object event) {
        DynamicEvent dynamic = Wire.send(event, DynamicEvent.class);
        for (Object sent : List.of(event, dynamic, DynamicEvent.fromJson(dynamic.toJson()))) {
            assertThat(Wire.<Object>send(sent, classOf(event)))
                    .usingRecursiveComparison()
                    .isEqualTo(event);
        }
    }

    @SuppressWarnings("unchecked")
    private static Class<Object> classOf(Object event) {
        return (Class<Object>) event.getClass();
    }

    @Test
    void everyTimeTypeSurvivesToItsLimits() {
        record Times(
                List<LocalDate> dates,
                List<LocalTime> times,
                LocalDateTime local,
                OffsetTime offsetTime,
                OffsetDateTime offset,
                ZonedDateTime zoned,
                List<Year> years,
                List<YearMonth> months,
                MonthDay day,
                Period period,
                List<ZoneId> zones,
                ZoneOffset shift,
                Map<LocalDate, Long> byDate) {}
        assertSurvives(new Times(
                List.of(LocalDate.MIN, LocalDate.MAX),
                List.of(LocalTime.NOON, LocalTime.MAX),
                LocalDateTime.MAX,
                OffsetTime.MIN,
                OffsetDateTime.MIN,
                REPEATED_HOUR,
                List.of(Year.of(5), Year.of(Year.MIN_VALUE)),
                List.of(YearMonth.of(12_345, 1), YearMonth.of(-5, 12)),
                MonthDay.of(2, 29),
                Period.of(1, -2, 3),
                List.of(REPEATED_HOUR.getZone(), ZoneOffset.UTC),
                ZoneOffset.ofTotalSeconds(-3601),
                Map.of(LocalDate.EPOCH, 1L)));
    }

    @Test
    void textThatIsNoDateFailsItsEvent() {
        record Due(LocalDate on) {}
        assertThatThrownBy(() -> Wire.send(DynamicEvent.fromJson("{\"on\":\"2030-02-30\"}"), Due.class))
                .isInstanceOf(FormatException.class)
                .hasMessageContainingAll("'Due.on'", "2030-02-30", "LocalDate");
    }

    @Test
    void bigNumbersKeepEveryDigit() {
        record Big(BigDecimal price, BigInteger count) {}
        record Small(double price, long count) {}
        var scaled = new Big(new BigDecimal("1.50"), BigInteger.TWO);
        assertThat(Wire.send(scaled, Big.class)).isEqualTo(scaled);
        assertThat(Wire.send(scaled, DynamicEvent.class).toJson()).isEqualTo("{\"price\":1.50,\"count\":2}");
        assertThat(Wire.send(DynamicEvent.fromJson("{\"price\":\"1.50\",\"count\":2}"), Big.class))
                .isEqualTo(scaled);
        assertThat(Wire.send(scaled, Small.class)).isEqualTo(new Small(1.5, 2));
        assertThat(Wire.send(new Small(19.99, Long.MAX_VALUE), Big.class))
                .isEqualTo(new Big(new BigDecimal("19.99"), BigInteger.valueOf(Long.MAX_VALUE)));
        var huge = new Big(new BigDecimal("0.1000000000000000000000001"), BigInteger.TEN.pow(30));
        assertSurvives(huge);
        assertThatThrownBy(() -> Wire.send(huge, Small.class)).hasMessageContaining("'Small.count'");
        assertThatThrownBy(() -> Wire.send(new Small(Double.NaN, 1), Big.class))
                .hasMessageContaining("'Big.price' is NaN");
        assertThatThrownBy(() -> Wire.send(new Big(null, BigInteger.TWO.pow(70_000)), Big.class))
                .isInstanceOf(FormatException.class)
                .hasMessageContaining("8192");
    }

    @Test
    void optionalsAreNullableValuesAndSetsAreLists() {
        record Wrapped(Optional<String> note, OptionalLong n, OptionalDouble x, Set<DayOfWeek> days) {}
        record Bare(String note, Long n, Double x, List<String> days) {}
        var wrapped =
                new Wrapped(Optional.of("a"), OptionalLong.of(1), OptionalDouble.empty(), EnumSet.of(DayOfWeek.MONDAY));
        assertThat(Format.of(Wrapped.class)).isEqualTo(Format.of(Bare.class));
        assertSurvives(wrapped);
        assertThat(DynamicEvent.of(Format.of(Wrapped.class), wrapped.note(), wrapped.n(), wrapped.x(), wrapped.days()))
                .isEqualTo(Wire.send(wrapped, DynamicEvent.class));
        Wrapped read = Wire.send(new Bare(null, null, 2.5, List.of("FRIDAY", "MONDAY", "FRIDAY")), Wrapped.class);
        assertThat(read.note()).isEmpty();
        assertThat(read.days()).containsExactly(DayOfWeek.FRIDAY, DayOfWeek.MONDAY);
    }

    @Test
    void aFieldFixesTheArgumentsOfAGenericRecord() {
        record Fixed(Pair<String, Long> a, Pair<Pair<Integer, String>, LocalDate> b, List<Outcome<Instant>> c) {}
        assertSurvives(new Fixed(
                new Pair<>("x", new Long[] {1L}),
                new Pair<>(new Pair<>(2, new String[] {"y"}), new LocalDate[] {LocalDate.EPOCH}),
                List.of(new Outcome.Done<>(Instant.EPOCH), new Outcome.Failed<>("late"))));
        assertThatThrownBy(() -> Codecs.check(Pair.class)).hasMessageContainingAll("'Pair.first'", "type variable A");
    }

    @Test
    void aRecordWhoseArgumentsGrowForEverIsRefused() {
        record Nest<T>(Nest<List<T>> inner) {}
        record Holder(Nest<String> nest) {}
        assertThatThrownBy(() -> Format.of(Holder.class))
                .isInstanceOf(FormatException.class)
                .hasMessageContaining("nests more than");
    }

    @Test
    void aConverterAppliesWhereverItsClassIsAndItsFailureNamesTheField() {
        URI uri = URI.create("file:/a");
        assertThat(Format.of(Links.class)).hasToString("{home: string, more: map<string, string[]>}");
        assertSurvives(new Links(null, Map.of(uri, List.of(uri))));
        assertThatThrownBy(() -> Wire.send(DynamicEvent.fromJson("{\"home\":\"a b\"}"), Links.class))
                .isInstanceOf(FormatException.class)
                .hasMessageContainingAll("'Links.home'", "a b", "URI")
                .hasCauseInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aConverterThatAppliesToNothingIsRefused() {
        record Misplaced(@Convert(UriText.class) long home) {}
        assertThatThrownBy(() -> Codecs.check(Misplaced.class)).hasMessageContainingAll("home", "UriText", "for URI");
    }

    @Test
    void aDoubleGainsNoDigitAsABigDecimal() {
        record Amounts(List<BigDecimal> all) {}
        assertThat(Wire.send(DynamicEvent.fromJson("{\"all\":[0.0001,20.0,25000000.0,0.0,1e300]}"), Amounts.class))
                .hasToString("Amounts[all=[0.0001, 20.0, 25000000.0, 0.0, 1E+300]]");
    }

    @Test
    void aDefaultThatNoDoubleHoldsIsRefused() {
        record Large(@Default("1e999") double x) {}
        record Tiny(@Default("1e-999") double x) {}
        assertThatThrownBy(() -> Codecs.check(Large.class)).hasMessageContaining("out of range");
        assertThatThrownBy(() -> Codecs.check(Tiny.class)).hasMessageContaining("out of range");
    }

    @Test
    void bareTextAndBytesAreTheFieldCalledValue() {
        assertSurvives("text");
        assertSurvives(new byte[] {1, 2});
        assertThat(Wire.send("text", DynamicEvent.class).toJson()).isEqualTo("{\"value\":\"text\"}");
        assertThatThrownBy(() -> Wire.send(DynamicEvent.fromJson("{\"value\":null}"), String.class))
                .isInstanceOf(FormatException.class)
                .hasMessageContaining("'value' is null");
    }
}
