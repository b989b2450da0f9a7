package io.tidegate.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Attribute lists. What any of the three forms accepts must come back equal from each of them. */
public final class AttributesTarget implements Target {
    @Override
    public List<byte[]> seeds() {
        String text = "transport=fabric|socket, size=2GiB, wait=1.5ms, n=-7, x=1.0E-9, on=true,"
                + " site={rack=007, name=\"a, \\\"é\\n\"}, none=(), deep=(a|b)|(c)";
        AttrList list = AttrList.parse(text);
        List<byte[]> seeds = new ArrayList<>(Target.utf8(text, list.toJson(), "a=1e3s", "a=10.5MB"));
        seeds.add(list.toBytes());
        return seeds;
    }

    @Override
    public boolean take(byte[] input) {
        return survives(() -> AttrList.parse(Target.text(input)))
                | survives(() -> AttrList.fromJson(Target.text(input)))
                | survives(() -> AttrList.readFrom(ByteBuffer.wrap(input)));
    }

    private static boolean survives(Supplier<AttrList> parser) {
        AttrList list = orNull(parser);
        if (list == null) {
            return false;
        }
        assertThat(AttrList.parse(list.toString())).isEqualTo(list);
        assertThat(AttrList.fromJson(list.toJson())).isEqualTo(list);
        assertThat(AttrList.readFrom(ByteBuffer.wrap(list.toBytes()))).isEqualTo(list);
        for (String name : list.names()) {
            List.of(
                            Key.size(name),
                            Key.duration(name),
                            Key.integer(name, 0, 9),
                            Key.bool(name),
                            Key.path(name).list())
                    .forEach(key -> orNull(() -> list.get(key)));
        }
        return true;
    }

    private static <T> T orNull(Supplier<T> parser) {
        try {
            return parser.get();
        } catch (AttrException refused) {
            return null;
        }
    }
}
