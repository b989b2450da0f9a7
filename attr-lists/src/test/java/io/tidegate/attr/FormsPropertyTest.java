package io.tidegate.attr;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;

class FormsPropertyTest {
    @Property(seed = "1", tries = 500)
    void everyListSurvivesEveryForm(@ForAll("lists") AttrList list, @ForAll boolean bigEndian) {
        assertSame(AttrList.parse(list.toString()), list);
        assertSame(AttrList.fromJson(list.toJson()), list);

        byte[] bytes = list.toBytes();
        var buffer =
                ByteBuffer.allocate(bytes.length + 5).order(bigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        buffer.put(3, bytes).position(3);
        assertSame(AttrList.readFrom(buffer), list);
        assertThat(buffer.remaining()).isEqualTo(2);
    }

    @Property(seed = "2", tries = 3000)
    void anyTextIsRefusedOrPrintsBack(
            @ForAll
                    @StringLength(max = 9)
                    @Chars({'a', '1', '.', '=', ',', '|', '{', '}', '(', ')', '"', '\\', 'u', ' '})
                    String value) {
        try {
            var list = AttrList.parse("a=" + value);
            assertSame(AttrList.parse(list.toString()), list);
        } catch (AttrException e) {
            assertThat(e).hasMessageContaining("a=" + value);
        }
    }

    @Property(seed = "3", tries = 500)
    void damagedBytesAreRefusedOrReadFaithfully(
            @ForAll("lists") AttrList list, @ForAll int where, @ForAll byte damage) {
        byte[] bytes = list.toBytes();
        bytes[Math.floorMod(where, bytes.length)] = damage;
        var buffer = ByteBuffer.wrap(bytes);
        try {
            assertThat(AttrList.readFrom(buffer).toBytes()).isEqualTo(Arrays.copyOf(bytes, buffer.position()));
        } catch (AttrException e) {
            assertThat(buffer.position()).isZero();
        }
    }

    @Provide
    Arbitrary<AttrList> lists() {
        return lists(2);
    }

    private static Arbitrary<AttrList> lists(int depth) {
        return Arbitraries.maps(texts().filter(name -> !name.isEmpty()), values(depth))
                .ofMaxSize(3)
                .map(map -> {
                    var list = AttrList.empty();
                    for (var entry : map.entrySet()) {
                        list = list.with(entry.getKey(), entry.getValue());
                    }
                    return list;
                })
                .withoutEdgeCases();
    }

    private static Arbitrary<Object> values(int depth) {
        var reals = Arbitraries.longs().map(Double::longBitsToDouble).filter(Double::isFinite);
        Arbitrary<Object> scalars = Arbitraries.oneOf(
                texts(), Arbitraries.longs(), reals, Arbitraries.doubles(), Arbitraries.of(true, false));
        return depth == 0
                ? scalars
                : Arbitraries.oneOf(scalars, values(depth - 1).list().ofMaxSize(3), lists(depth - 1));
    }

    private static Arbitrary<String> texts() {
        return Arbitraries.oneOf(
                Arbitraries.of("true", "12", "1.5", "007", "\ud83c\udf0a"),
                Arbitraries.strings()
                        .withChars("ab1.-=,|{}()[]\"\\ \n\t\0\u00e9\u2003")
                        .ofMaxLength(4));
    }

    private static void assertSame(AttrList actual, AttrList expected) {
        assertThat(actual).isEqualTo(expected);
        assertThat(actual.names()).containsExactlyElementsOf(expected.names());
    }
}
