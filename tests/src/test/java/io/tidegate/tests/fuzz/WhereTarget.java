package io.tidegate.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.filter.Filter;
import java.util.List;
import java.util.function.BiPredicate;

/** {@code where}. An expression is refused with its column, or else gives a steady verdict and never throws. */
public final class WhereTarget implements Target {
    private static final AttrList ATTRIBUTES = AttrList.parse("site=a, rack=7, tags=x|y");

    private final Sample typed = Sample.of("t1");
    private final DynamicEvent dynamic = Sample.dynamic();

    @Override
    public List<byte[]> seeds() {
        return Target.utf8(
                "n > 2 && text.startsWith(\"t\") || !on",
                "(n + 1) * 2 % 3 - n / 4 <= 0x10 && x != -1.5e3",
                "size(points) == 1 && points[0].x in [1, 2] && text.contains('\\u00e9')",
                "at < timestamp(\"2020-01-01T00:00:00Z\") && took >= duration(\"1.5ms\")",
                "colour == \"RED\" && x != null && grid[0][1] == 2 && text.endsWith(\"1\")");
    }

    @Override
    public boolean take(byte[] input) {
        Filter filter;
        try {
            filter = Filter.parse(Target.text(input));
        } catch (IllegalArgumentException refused) {
            assertThat(refused)
                    .isExactlyInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("column");
            return false;
        }
        assertSteady(filter.bind(DynamicEvent.class), dynamic);
        try {
            assertSteady(filter.bind(Sample.class), typed);
            return true;
        } catch (FormatException refused) {
            assertThat(refused).hasMessageContaining("column");
            return false;
        }
    }

    private static void assertSteady(BiPredicate<Object, AttrList> test, Object event) {
        assertThat(test.test(event, ATTRIBUTES)).isEqualTo(test.test(event, ATTRIBUTES));
    }
}
