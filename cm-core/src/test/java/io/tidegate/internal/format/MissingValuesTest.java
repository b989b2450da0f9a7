package io.tidegate.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.mapping.Alias;
import io.tidegate.mapping.Default;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing is invented for a field that was not sent, unless the record says what. */
class MissingValuesTest {
    record Sent(String symbol, Double price) {}

    record Plain(String symbol, double price) {}

    @Test
    void aRenamedPrimitiveFailsWhenTheFormatsMeetAndNamesTheRemedies() {
        record Renamed(String symbol, double px) {}
        assertThatThrownBy(() -> Codecs.decoder(Format.of(Plain.class), Renamed.class))
                .isInstanceOf(FormatException.class)
                .hasMessageContainingAll(
                        "'Renamed.px'", "price: double", "box it as Double", "@Default(\"0\")", "@Alias");
    }

    @Test
    void aNullFailsOnlyItsOwnEvent() {
        assertThatThrownBy(() -> Wire.send(new Sent("A", null), Plain.class))
                .isInstanceOf(FormatException.class)
                .hasMessageContainingAll("'Plain.price' is null", "box it as Double", "@Default(\"0\")");
        assertThat(Wire.send(new Sent("A", 2.5), Plain.class)).isEqualTo(new Plain("A", 2.5));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"one": {"symbol": "A", "prise": 1.5}}             | 'Holder.one.price' is not among
            {"one": {"symbol": "A", "price": null}}            | 'Holder.one.price' is null
            {"one": {}}                                        | 'Holder.one.price' is not among
            {"many": [{"price": 1.5}, {"symbol": "A"}]}        | 'Holder.many[].price' is not among the [symbol]
            {"many": [{"price": 1.5}, {"price": null}]}        | 'Holder.many[].price' is null
            {"many": [{"price": 1.5}, {}]}                     | 'Holder.many[].price' is not among
            {"cells": [1.5, null]}                             | 'Holder.cells[]' is null
            """)
    void jsonGetsNoZeroAtAnyDepth(String json, String message) {
        record Holder(Plain one, List<Plain> many, double[] cells) {}
        assertThatThrownBy(() -> Wire.send(DynamicEvent.fromJson(json), Holder.class))
                .isInstanceOf(FormatException.class)
                .hasMessageContainingAll(message, "box it");
    }

    @Test
    void eachRemedyWorks() {
        record Boxed(String symbol, Double px, Optional<Double> bid, OptionalInt lots) {}
        record Defaulted(
                @Default("?") String symbol,
                @Default("-1") double price,
                @Default("7") int lots) {}
        record Aliased(@Alias("price") double px) {}
        assertThat(Wire.send(new Plain("A", 2), Boxed.class))
                .isEqualTo(new Boxed("A", null, Optional.empty(), OptionalInt.empty()));
        assertThat(Wire.send(new Sent(null, null), Defaulted.class)).isEqualTo(new Defaulted(null, -1, 7));
        assertThat(Wire.send(new Plain("A", 2), Aliased.class)).isEqualTo(new Aliased(2));
    }

    @Test
    void theOwnNameWinsAndThenTheEarliestAlias() {
        record Aliased(@Alias({"b", "c"}) int a) {}
        record Holder(Aliased one, List<Aliased> mixed) {}
        var json = DynamicEvent.fromJson("""
                {"one": {"c": 3, "b": 2}, "mixed": [{"c": 3, "a": 1, "b": 2}, {"c": 3, "b": 2}, {"c": 3}]}""");
        assertThat(Wire.send(json, Holder.class))
                .isEqualTo(new Holder(new Aliased(2), List.of(new Aliased(1), new Aliased(2), new Aliased(3))));
    }

    @Test
    void defaultsAreOfTheComponentsType() {
        record Many(
                String symbol,
                @Default("1.50") BigDecimal fee,
                @Default("PT5S") Duration patience,
                @Default("MONDAY") DayOfWeek day,
                @Default("2030-01-31") Optional<LocalDate> due,
                @Default("[]") Set<String> tags,
                @Default("{}") Map<String, Long> counts,
                @Default("x") char grade) {}
        assertThat(Wire.send(new Plain("A", 2), Many.class))
                .isEqualTo(new Many(
                        "A",
                        new BigDecimal("1.50"),
                        Duration.ofSeconds(5),
                        DayOfWeek.MONDAY,
                        Optional.of(LocalDate.of(2030, 1, 31)),
                        Set.of(),
                        Map.of(),
                        'x'));
    }

    @Test
    void aMistakenAnnotationIsFoundBeforeAnyEvent() {
        record TooLarge(@Default("300") byte b) {}
        record NotANumber(@Default("none") double d) {}
        record NotAFlag(@Default("yes") boolean b) {}
        record Clash(int a, @Alias("a") int b) {}
        assertThatThrownBy(() -> Codecs.check(TooLarge.class)).hasMessageContainingAll("@Default", "TooLarge.b", "300");
        assertThatThrownBy(() -> Codecs.check(NotANumber.class)).hasMessageContainingAll("@Default", "NotANumber.d");
        assertThatThrownBy(() -> Codecs.check(NotAFlag.class)).hasMessageContaining("true or false");
        assertThatThrownBy(() -> Codecs.check(Clash.class)).hasMessageContainingAll("'a'", "@Alias");
    }
}
