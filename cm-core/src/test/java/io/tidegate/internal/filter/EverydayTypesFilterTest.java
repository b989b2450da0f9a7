package io.tidegate.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.format.Wire;
import io.tidegate.mapping.Convert;
import io.tidegate.mapping.Converter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EverydayTypesFilterTest {
    sealed interface Market {
        record Trade(BigDecimal price) implements Market {}

        record Cancel(long id) implements Market {}
    }

    record Box<T>(T content, Box<T> next) {}

    static final class Tag implements Converter<Locale, String> {
        @Override
        public String toSent(Locale value) {
            return value.toLanguageTag();
        }

        @Override
        public Locale fromSent(String sent) {
            return Locale.forLanguageTag(sent);
        }
    }

    record Sample(
            Market last,
            BigInteger count,
            Optional<String> note,
            OptionalInt none,
            Set<String> tags,
            Map<LocalDate, Market> byDay,
            ZonedDateTime at,
            LocalDate day,
            @Convert(Tag.class) Box<Locale> box) {}

    private static final Market TRADE = new Market.Trade(new BigDecimal("19.990"));
    private static final Sample SAMPLE = new Sample(
            TRADE,
            BigInteger.TEN.pow(30),
            Optional.of("n"),
            OptionalInt.empty(),
            Set.of("a"),
            Map.of(LocalDate.EPOCH, TRADE),
            ZonedDateTime.parse("2030-01-31T13:00+01:00[Europe/Paris]"),
            LocalDate.EPOCH,
            new Box<>(Locale.UK, new Box<>(Locale.FRANCE, null)));

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '~', textBlock = """
            last.Trade.price == 19.99 && last.Trade.price < 20;         true
            has(last.Trade) && !has(last.Cancel) && size(last) == 2;    true
            last.Trade.price * 100 == 1999 && -last.Trade.price < 0;    true
            last.Trade.price + 0.01 == 20;                              true
            last.Trade.price < 19.99000000000000000000001;              true
            last.Trade.price in [19.99000000000000000000001, 1.5];      false
            last.Trade.price in [19.99000000000000000000001, 19.99];    true
            last.Trade.price / 3 > 6.66333333333333333333333333333;     true
            19.99 == 19.99000000000000000000001;                        true
            last.Cancel.id > 0;                                         error
            has(last.Cancel) && last.Cancel.id > 0;                     false
            count > 9223372036854775807;                                true
            note == 'n' && none == null && !has(none);                  true
            'a' in tags && !('b' in tags) && size(tags) == 1;           true
            byDay['1970-01-01'].Trade.price > 1 && day < '1970-01-02';  true
            timestamp(at) == timestamp('2030-01-31T12:00:00Z');         true
            box.content == 'en-GB' && box.next.content == 'fr-FR';      true
            has(box.next.next);                                         false
            """)
    void aRecordAndItsDecodedCopyAgree(String text, String expected) {
        assertThat(new Verdict(text, Sample.class).of(SAMPLE, AttrList.empty())).isEqualTo(expected);
        assertThat(new Verdict(text, DynamicEvent.class).of(Wire.send(SAMPLE, DynamicEvent.class), AttrList.empty()))
                .isEqualTo(expected);
    }

    record Shift(
            LocalTime at,
            LocalTime exact,
            LocalDateTime start,
            LocalDateTime never,
            OffsetDateTime sent,
            Map<LocalTime, Integer> staff,
            String note) {}

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '~', textBlock = """
            at == '12:00' && at == '12:00:00' && at == '12:00:00.000';         true
            at != '12:00' || at > '12:00' || at == '12:01';                    false
            at <= '12:00' && at > '9:30' && at in ['8:00', '12:00'];           true
            exact == '12:00:00.500' && exact > at && exact < '12:00:01';       true
            start == '2030-01-31T12:00' && start == '2030-01-31 12:00';        true
            start > '2030-01-31' && start < '2030-01-31 13:00';                true
            never > start;                                                     true
            sent == '2030-01-31T12:00Z' && sent < '2030-01-31T12:30:00Z';      true
            sent == '2030-01-31T13:00' && sent >= '2030-01-31';                true
            staff['12:00'] == 3 && '12:00' in staff && !('12:01' in staff);    true
            start > '11:00';                                                   error
            start == '12:00';                                                  false
            note == '2030-02-30' && note != '2030-02-30T00:00';                true
            """)
    void timesCompareByValueInRecordsAndDynamicEvents(String text, String expected) {
        var shift = new Shift(
                LocalTime.NOON,
                LocalTime.NOON.withNano(500_000_000),
                LocalDateTime.parse("2030-01-31T12:00"),
                LocalDateTime.MAX,
                OffsetDateTime.parse("2030-01-31T13:00+01:00"),
                Map.of(LocalTime.NOON, 3),
                "2030-02-30");
        assertThat(new Verdict(text, Shift.class).of(shift, AttrList.empty())).isEqualTo(expected);
        assertThat(new Verdict(text, DynamicEvent.class).of(Wire.send(shift, DynamicEvent.class), AttrList.empty()))
                .isEqualTo(expected);
    }

    @Test
    void theVariantsOfASealedStreamAndABareValueAreFields() {
        assertThat(new Verdict("has(Trade) && Trade.price > 19", Market.class).of(TRADE, AttrList.empty()))
                .isEqualTo("true");
        assertThat(new Verdict("has(Cancel)", Market.class).of(TRADE, AttrList.empty()))
                .isEqualTo("false");
        assertThat(new Verdict("value.startsWith('a')", String.class).of("ab", AttrList.empty()))
                .isEqualTo("true");
        assertThat(new Verdict("size(value) == 2", byte[].class).of(new byte[2], AttrList.empty()))
                .isEqualTo("true");
        assertThatThrownBy(() -> Filter.parse("Trade.prise > 1").bind(Market.class))
                .isInstanceOf(FormatException.class)
                .hasMessageContaining("the nearest is 'price'");
    }
}
