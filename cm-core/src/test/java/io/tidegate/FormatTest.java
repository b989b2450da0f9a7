package io.tidegate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Format.Kind;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FormatTest {
    record Reading(String sensor, Instant at, double value) {}

    @Test
    void aFormatIsItsFieldsAndNotItsClass() {
        Format built = Format.builder()
                .add("sensor", Kind.STRING)
                .add("at", Kind.INSTANT)
                .add("value", Kind.DOUBLE)
                .build();
        assertThat(Format.of(Reading.class))
                .isEqualTo(built)
                .hasSameHashCodeAs(built)
                .hasToString("{sensor: string, at: instant, value: double}");
        assertThat(built.indexOf("value")).isEqualTo(2);
        assertThat(built.indexOf("other")).isEqualTo(-1);
    }

    @Test
    void nestedTypesPrintReadably() {
        record Point(int x) {}
        record Nested(Long box, Kind kind, byte[][] rows, List<? extends Point> points, Map<String, Block> blocks) {}
        assertThat(Format.of(Nested.class))
                .hasToString(
                        "{box: long?, kind: string, rows: byte[][], points: {x: int}[], blocks: map<string, block>}");
    }

    @Test
    void anUnsupportedComponentIsNamedByItsPath() {
        record Inner(List<Date> days) {}
        record Outer(Inner inner) {}
        record ArrayKey(Map<int[], String> index) {}
        assertThatThrownBy(() -> Format.of(Outer.class))
                .isInstanceOf(FormatException.class)
                .hasMessageContainingAll("Outer.inner.days[]", "java.util.Date", "Instant");
        assertThatThrownBy(() -> Format.of(ArrayKey.class)).hasMessageContainingAll("ArrayKey.index", "key");
    }

    @Test
    void aRecordThatContainsItselfIsNumberedButOneUsedTwiceIsNot() {
        record Node(List<Node> children) {}
        record Pair(Reading first, Reading second) {}
        Format.Builder node = Format.builder();
        node.add("children", Format.Type.listOf(node.self()));
        assertThat(Format.of(Node.class)).isEqualTo(node.build()).hasToString("#1={children: #1[]}");
        assertThat(Format.of(Pair.class).toString()).doesNotContain("#");
        assertThat(Format.of(Pair.class).size()).isEqualTo(2);
    }

    @Test
    void repeatedNamesAndExcessiveDepthAreRefused() {
        Format.Builder twice = Format.builder().add("a", Kind.INT).add("a", Kind.LONG);
        assertThatThrownBy(twice::build).hasMessageContaining("'a' appears twice");
        Format.Type type = Format.Type.of(Kind.INT);
        for (int depth = 1; depth < 64; depth++) {
            type = Format.Type.listOf(type);
        }
        Format.Type deepest = type;
        assertThatThrownBy(() -> Format.Type.listOf(deepest)).hasMessageContaining("65 levels (limit 64)");
    }
}
