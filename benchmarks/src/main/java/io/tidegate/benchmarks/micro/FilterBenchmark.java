package io.tidegate.benchmarks.micro;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.filter.Filter;
import java.util.Arrays;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;

/** One test of a {@code where} expression, over events of which some match and some do not. */
public class FilterBenchmark extends Defaults {
    private static final int EVENTS = 256;

    private final Reading[] events =
            IntStream.range(0, EVENTS).mapToObj(Reading::sample).toArray(Reading[]::new);
    private final AttrList attrs = AttrList.parse("rank=0");
    private final BiPredicate<Object, AttrList> number = bind("value > 20");
    private final BiPredicate<Object, AttrList> text = bind("valid && value > 20 && sensor.startsWith('rack7.')");
    private int next;

    @Benchmark
    public boolean number() {
        return number.test(events[next++ & (EVENTS - 1)], attrs);
    }

    @Benchmark
    public boolean numberAndText() {
        return text.test(events[next++ & (EVENTS - 1)], attrs);
    }

    private BiPredicate<Object, AttrList> bind(String expression) {
        BiPredicate<Object, AttrList> filter = Filter.parse(expression).bind(Reading.class);
        long matches =
                Arrays.stream(events).filter(event -> filter.test(event, attrs)).count();
        if (matches == 0 || matches == EVENTS) {
            throw new IllegalStateException(expression + " does not tell the events apart");
        }
        return filter;
    }
}
