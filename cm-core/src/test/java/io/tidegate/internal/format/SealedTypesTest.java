package io.tidegate.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.mapping.Alias;
import io.tidegate.mapping.Fallback;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SealedTypesTest {
    sealed interface Market {
        record Trade(String symbol, double price) implements Market {}

        sealed interface Order extends Market {}

        record Cancel(long id) implements Order {}

        record Halt(List<String> why) implements Market {}
    }

    sealed interface Older {
        @Alias("Trade")
        record Deal(double price) implements Older {}

        record Halt() implements Older {}

        @Fallback
        record Other(String name) implements Older {}
    }

    sealed interface Strict {
        record Trade(double price) implements Strict {}
    }

    record Batch(List<Market> events, int last) {}

    private static final Batch BATCH = new Batch(
            Arrays.asList(new Market.Trade("A", 1.5), new Market.Cancel(7), null, new Market.Halt(List.of("fire"))), 9);

    @Test
    void variantsSurviveTheirBytesDynamicEventsAndJson() {
        DynamicEvent dynamic = Wire.send(BATCH, DynamicEvent.class);
        assertThat(dynamic.toJson()).isEqualTo("""
                {"events":[{"Trade":{"symbol":"A","price":1.5}},{"Cancel":{"id":7}},null,{"Halt":{"why":["fire"]}}],"last":9}""");
        for (Object sent : List.of(BATCH, dynamic, DynamicEvent.fromJson(dynamic.toJson()))) {
            assertThat(Wire.send(sent, Batch.class)).isEqualTo(BATCH);
        }
        assertThat(Wire.send(DynamicEvent.fromJson("{\"Cancel\":{\"id\":7}}"), Market.class))
                .isEqualTo(new Market.Cancel(7));
    }

    @Test
    void anOldReaderFallsBackAndReadsOn() {
        record OldBatch(List<Older> events, int last) {}
        var expected =
                new OldBatch(Arrays.asList(new Older.Deal(1.5), new Older.Other("Cancel"), null, new Older.Halt()), 9);
        assertThat(Wire.send(BATCH, OldBatch.class)).isEqualTo(expected);
        assertThat(Wire.send(
                        DynamicEvent.fromJson(
                                Wire.send(BATCH, DynamicEvent.class).toJson()),
                        OldBatch.class))
                .isEqualTo(expected);
    }

    @Test
    void withNoFallbackOnlyTheUnknownVariantFails() {
        record Sent(Market event) {}
        record Read(Strict event) {}
        assertThat(Wire.send(new Sent(new Market.Trade("A", 2)), Read.class)).isEqualTo(new Read(new Strict.Trade(2)));
        assertThatThrownBy(() -> Wire.send(new Sent(new Market.Cancel(1)), Read.class))
                .isInstanceOf(FormatException.class)
                .hasMessageContainingAll("'Read.event'", "Cancel", "[Trade]", "@Fallback");
    }

    @Test
    void aSealedInterfaceAndOneOfItsRecordsDoNotStandForEachOther() {
        assertThatThrownBy(() -> Codecs.decoder(Format.of(Market.class), Market.Trade.class))
                .hasMessageContaining("read it as a sealed interface");
        assertThatThrownBy(() -> Codecs.decoder(Format.of(Market.Trade.class), Market.class))
                .hasMessageContaining("one key is among [Cancel, Halt, Trade]");
    }

    @Test
    void aPlainRecordOfOneFieldIsNoUnknownVariant() {
        record Loose(Older event) {}
        assertThatThrownBy(() -> Wire.send(new Market.Cancel(7), Older.class))
                .hasMessageContaining("is a sealed interface, but was sent as");
        Format untyped = Format.builder().add("event", Format.Kind.ANY).build();
        assertThatThrownBy(() -> Wire.send(DynamicEvent.of(untyped, Map.of("id", 7L)), Loose.class))
                .hasMessageContaining("key \"id\" holds no object");
        assertThat(Wire.send(DynamicEvent.of(untyped, Map.of("Cancel", Map.of("id", 7L))), Loose.class))
                .isEqualTo(new Loose(new Older.Other("Cancel")));
    }

    @Test
    void aVariantWithNoFieldInCommonIsRefused() {
        record Loose(Market event) {}
        assertThatThrownBy(() -> Wire.send(DynamicEvent.fromJson("{\"Halt\":{\"cause\":[]}}"), Market.class))
                .hasMessageContainingAll("in common", "cause");
        Format untyped = Format.builder().add("event", Format.Kind.ANY).build();
        assertThatThrownBy(() -> Wire.send(DynamicEvent.of(untyped, Map.of("Halt", Map.of("cause", 1L))), Loose.class))
                .hasMessageContainingAll("in common", "cause");
    }

    @Test
    void aDynamicEventIsExactlyOneVariant() {
        Format format = Format.of(Strict.class);
        assertThat(format).hasToString("sealed{Trade: {price: double}}");
        DynamicEvent event =
                DynamicEvent.of(format, DynamicEvent.of(format.type(0).format(), 2.5));
        assertThat(Wire.bytes(event, List.of())).startsWith(0, 0, 0, 0).hasSize(12);
        assertThat(Wire.send(event, Strict.class)).isEqualTo(new Strict.Trade(2.5));
        assertThatThrownBy(() -> DynamicEvent.of(format, (Object) null)).hasMessageContaining("exactly one variant");
        assertThatThrownBy(() -> Codecs.decoder(format, Strict.class)
                        .decode(Wire.buffer(new byte[] {1, 0, 0, 0}), 0, 4, List.of()))
                .isInstanceOf(MalformedException.class);
    }

    enum Side {
        @Alias("BID")
        BUY,
        @Fallback
        UNKNOWN
    }

    @Test
    void anEnumHasAliasesAndAFallback() {
        record Sides(List<Side> sides, Map<Side, Long> counts) {}
        var json = DynamicEvent.fromJson("{\"sides\":[\"BID\",\"SHORT\",\"BUY\"],\"counts\":{\"SHORT\":1}}");
        assertThat(Wire.send(json, Sides.class))
                .isEqualTo(new Sides(List.of(Side.BUY, Side.UNKNOWN, Side.BUY), Map.of(Side.UNKNOWN, 1L)));
    }

    sealed interface Mixed {
        final class Plain implements Mixed {}
    }

    sealed interface Inventive {
        @Fallback
        record Other(long id) implements Inventive {}
    }

    @Test
    void whatCannotBeAVariantOrAFallbackIsNamed() {
        assertThatThrownBy(() -> Codecs.check(Mixed.class)).hasMessageContainingAll("Plain", "must be a record");
        assertThatThrownBy(() -> Codecs.check(Inventive.class)).hasMessageContainingAll("Other", "a String");
    }
}
