package io.tidegate.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Block;
import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.FormatException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RecursiveTypesTest {
    record Link(int n, Link next) {}

    sealed interface Term {
        record Literal(long value) implements Term {}

        record Sum(List<Term> terms) implements Term {}

        record Let(Map<String, Term> names, Optional<Term> body) implements Term {}
    }

    private static final Term.Sum SUM = new Term.Sum(List.of(
            new Term.Literal(1), new Term.Let(Map.of("x", new Term.Sum(List.of())), Optional.of(new Term.Literal(2)))));

    private static Link chain(int length) {
        Link link = null;
        for (int i = 0; i < length; i++) {
            link = new Link(i, link);
        }
        return link;
    }

    @Test
    void aTreeSurvivesItsBytesDynamicEventsAndJson() {
        DynamicEvent dynamic = Wire.send(SUM, DynamicEvent.class);
        for (Object sent : List.of(SUM, dynamic, DynamicEvent.fromJson(dynamic.toJson()))) {
            assertThat(Wire.send(sent, Term.Sum.class)).isEqualTo(SUM);
        }
    }

    @Test
    void aPartOfATreeIsAnEventOfItsOwn() {
        var part = (DynamicEvent) ((List<?>) Wire.send(SUM, DynamicEvent.class).get("terms")).get(1);
        assertThat(part.format()).isEqualTo(Format.of(Term.class)).hasSameHashCodeAs(Format.of(Term.class));
        assertThat(Wire.send(part, Term.class)).isEqualTo(SUM.terms().get(1));
    }

    @Test
    void whatTheSenderAllowsEveryReaderTakesAndNoMore() {
        record Head(int n) {}
        Link deepest = chain(257);
        DynamicEvent dynamic = Wire.send(deepest, DynamicEvent.class);
        assertThat(Wire.send(dynamic, Link.class)).isEqualTo(deepest);
        assertThat(Wire.send(deepest, Head.class)).isEqualTo(new Head(256));
        assertThatThrownBy(() -> Wire.send(chain(258), Link.class))
                .isInstanceOf(FormatException.class)
                .hasMessageContaining("256 levels");

        byte[] endless = new byte[5 * 100_000];
        Arrays.fill(endless, (byte) 1);
        for (Class<?> type : List.of(Link.class, Head.class, DynamicEvent.class)) {
            assertThatThrownBy(() -> Codecs.decoder(Format.of(Link.class), type)
                            .decode(Wire.buffer(endless), 0, endless.length, List.of()))
                    .isInstanceOf(MalformedException.class)
                    .hasMessageContaining("256 levels");
        }
    }

    @Test
    void aCycleIsRefusedAndLeavesTheEncoderUsable() {
        var cycle = new Term.Sum(new ArrayList<>());
        cycle.terms().add(cycle);
        Encoder<Term> encoder = Codecs.encoder(Term.class);
        long size = encoder.sizeOf(SUM);
        assertThatThrownBy(() -> encoder.sizeOf(cycle))
                .isInstanceOf(FormatException.class)
                .hasMessageContaining("cycle");
        assertThat(encoder.sizeOf(SUM)).isEqualTo(size);
    }

    @Test
    void blocksAreFoundThroughTheLoop() {
        record Tile(List<Tile> parts, Block pixels) {}
        assertThat(Codecs.holdsBlocks(Format.of(Tile.class))).isTrue();
        assertThat(Codecs.holdsBlocks(Format.of(Term.class))).isFalse();
    }

    @Test
    void aReferenceMustBeToARecordThatHasBegun() {
        byte[] bytes = Codecs.toBytes(Format.of(Link.class));
        assertThat(bytes).endsWith(0xFF, 0, 0, 0, 0);
        bytes[bytes.length - 4] = 1;
        assertThatThrownBy(() -> Codecs.readFormat(Wire.buffer(bytes), 0, bytes.length))
                .isInstanceOf(MalformedException.class)
                .hasMessageContaining("record 1");
    }
}
