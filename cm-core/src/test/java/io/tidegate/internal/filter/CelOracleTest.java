package io.tidegate.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cel.bundle.Cel;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelOptions;
import dev.cel.common.values.NullValue;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.format.Wire;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.statistics.Statistics;

/**
 * Holds the language to cel-java's answers, telling true, false and an error apart. FilterTest covers two things that
 * are not generated, as cel-java gets them wrong: it fails on some sums of durations with fractions of a second, and
 * it orders an integer against NaN or -0.0 as Double.compare would.
 */
class CelOracleTest {
    enum Level {
        LOW,
        HIGH
    }

    record Place(String site, long rack) {}

    record Event(
            long n,
            int i,
            Long boxed,
            double d,
            float f,
            boolean on,
            String s,
            Level level,
            Instant at,
            Duration took,
            long[] xs,
            List<String> tags,
            Map<String, Long> counts,
            Place place) {}

    private static final Long[] LONGS = {0L, 1L, -1L, 2L, 3L, 7L, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE};
    private static final Double[] DOUBLES = {0.0, 1.0, -1.0, 0.1, 2.5, 7.0, 1e308, -3e-9};
    private static final String[] STRINGS = {"", "a", "ab", "b", "HIGH", "é", "a😀"};

    /** Each capital in angle brackets is expanded in turn. The leaves end the recursion. */
    private static final Map<Character, List<String>> LEAVES = Map.of(
            'B', List.of("on", "true", "false", "attrs.on", "has(attrs.n)", "has(counts.a)", "boxed == null"),
            'I',
                    List.of(
                            "n",
                            "i",
                            "place.rack",
                            "counts.a",
                            "attrs.n",
                            "attrs['a.b']",
                            "0",
                            "1",
                            "2",
                            "-1",
                            "0x7",
                            "9223372036854775807",
                            "-9223372036854775808",
                            "size(xs)",
                            "counts.size()",
                            "size(attrs)"),
            'D', List.of("d", "f", "0.0", "1.0", "2.5", ".1", "1e308", "7E0"),
            'S',
                    List.of(
                            "s",
                            "level",
                            "place.site",
                            "attrs.s",
                            "''",
                            "'a'",
                            "\"ab\"",
                            "'\\u00e9'",
                            "'\\x62'",
                            "'\\141'"),
            'T', List.of("at", "timestamp('2030-01-01T00:00:01Z')", "timestamp('2030-01-01T01:00:02+01:00')"),
            'P', List.of("took", "duration('1s')", "duration('-1.5m')", "duration('1m2000ms')"));

    private static final Map<Character, List<String>> BRANCHES = Map.of(
            'B',
                    List.of(
                            "<B> && <B>",
                            "<B> || <B>",
                            "(<B> || <B>) && <B>",
                            "!(<B>)",
                            "(<B>) <C> (<B>)",
                            "<I> <C> <I>",
                            "<I> <C> <I>",
                            "<D> <C> <D>",
                            "<S> <C> <S>",
                            "<T> <C> <T>",
                            "<P> <C> <P>",
                            "i <C> d",
                            "f <C> i",
                            "boxed <C> <I>",
                            "<I> in xs",
                            "<I> in [<I>, <I>]",
                            "<S> in tags",
                            "<S> in counts",
                            "<S> in ['a', 'LOW']",
                            "xs == [<I>]",
                            "tags != [<S>, <S>]",
                            "<S>.startsWith(<S>)",
                            "<S>.endsWith(<S>)",
                            "<S>.contains(<S>)"),
            'I',
                    List.of(
                            "<I> + <I>",
                            "<I> - <I>",
                            "<I> * <I>",
                            "<I> / <I>",
                            "<I> % <I>",
                            "(<I>)",
                            "-(<I>)",
                            "xs[<I>]",
                            "counts[<S>]",
                            "size(<S>)",
                            "[<I>, 3][<I>]",
                            "(boxed + 1)"),
            'D', List.of("<D> + <D>", "<D> - <D>", "<D> * <D>", "<D> / <D>", "(<D>)", "-(<D>)"),
            'S', List.of("tags[<I>]", "s", "[<S>, 'b'][<I>]"),
            'T', List.of("(<T> + <P>)", "(<T> - <P>)", "(<P> + <T>)"),
            'P', List.of("(<T> - <T>)", "(<P> + <P>)", "(<P> - <P>)"));

    private static final Cel CEL = CelFactory.plannerCelBuilder()
            .setOptions(CelOptions.current()
                    .enableHeterogeneousNumericComparisons(true)
                    .build())
            .setStandardMacros(CelStandardMacro.HAS)
            .build();

    @Property(seed = "31", tries = 600, shrinking = ShrinkingMode.OFF)
    void recordsAndTheirDecodedCopiesGetCelsAnswer(@ForAll Random random) throws Exception {
        String text = expand('B', 1 + random.nextInt(4), random);
        CelRuntime.Program oracle = CEL.createProgram(CEL.parse(text).getAst());
        var onRecords = new Verdict(text, Event.class);
        var onDynamic = new Verdict(text, DynamicEvent.class);
        for (int round = 0; round < 6; round++) {
            Event event = event(random);
            AttrList attrs = random.nextInt(4) == 0
                    ? AttrList.empty()
                    : AttrList.empty()
                            .with("n", pick(random, LONGS))
                            .with("a.b", 2)
                            .with("s", pick(random, STRINGS))
                            .with("on", random.nextBoolean());
            DynamicEvent decoded = Wire.send(event, DynamicEvent.class);
            String expected = answer(oracle, decoded, attrs);
            assertThat(onRecords.of(event, attrs))
                    .as("%s on %s, %s", text, decoded, attrs)
                    .isEqualTo(expected);
            assertThat(onDynamic.of(decoded, attrs))
                    .as("%s on %s, %s", text, decoded, attrs)
                    .isEqualTo(expected);
            Statistics.collect(expected);
        }
        Statistics.coverage(seen -> List.of("true", "false", "error")
                .forEach(outcome -> seen.check(outcome).percentage(share -> share > 10)));
    }

    /** CEL rounds the integer here, so exact arithmetic is the oracle. */
    @Property(seed = "32", tries = 1000)
    void anIntegerAndAFloatCompareExactly(@ForAll long base, @ForAll @IntRange(min = -1, max = 1) int steps) {
        record Pair(long n, double d) {}
        double d = (double) base + steps * Math.ulp((double) base);
        int order = BigDecimal.valueOf(base).compareTo(new BigDecimal(d));
        String text = order < 0 ? "n < d && d > n && n != d" : order > 0 ? "n > d && d < n && d != n" : "n == d";
        assertThat(Filter.parse(text).bind(Pair.class).test(new Pair(base, d), AttrList.empty()))
                .isTrue();
    }

    @Property(seed = "33", tries = 1500, shrinking = ShrinkingMode.OFF)
    void damagedTextIsRefusedWithAColumnOrRunsAlikeOnBothForms(@ForAll Random random) {
        var text = new StringBuilder(expand('B', 2, random));
        int at = random.nextInt(text.length());
        text.replace(at, at + random.nextInt(3), pick(random, new String[] {
            "", "(", "]", "'", "\\", "\n", ".", "-", "`", " null ", "s", "d", "[0]", "e9", "\0"
        }));
        BiPredicate<Object, AttrList> onRecords;
        try {
            onRecords = Filter.parse(text.toString()).bind(Event.class);
        } catch (IllegalArgumentException | FormatException e) {
            assertThat(e).hasMessageMatching("bad filter at column \\d+: .+");
            return;
        }
        Event event = event(random);
        assertThat(Filter.parse(text.toString())
                        .bind(DynamicEvent.class)
                        .test(Wire.send(event, DynamicEvent.class), AttrList.empty()))
                .as("%s", text)
                .isEqualTo(onRecords.test(event, AttrList.empty()));
    }

    private static String expand(char symbol, int depth, Random random) {
        List<String> choices = symbol == 'C'
                ? List.of("==", "!=", "<", "<=", ">", ">=")
                : (depth <= 0 || (symbol != 'B' && random.nextBoolean()) ? LEAVES : BRANCHES).get(symbol);
        return Pattern.compile("<([A-Z])>")
                .matcher(choices.get(random.nextInt(choices.size())))
                .replaceAll(
                        part -> Matcher.quoteReplacement(expand(part.group(1).charAt(0), depth - 1, random)));
    }

    private static Event event(Random random) {
        Map<String, Long> counts = new HashMap<>();
        List<String> tags = new ArrayList<>();
        long[] xs = new long[random.nextInt(4)];
        for (int k = 0; k < xs.length; k++) {
            xs[k] = pick(random, LONGS);
            tags.add(pick(random, STRINGS));
            counts.put(STRINGS[random.nextInt(3)], pick(random, LONGS));
        }
        return new Event(
                pick(random, LONGS),
                random.nextInt(-1, 8),
                random.nextBoolean() ? null : pick(random, LONGS),
                pick(random, DOUBLES),
                pick(random, DOUBLES).floatValue(),
                random.nextBoolean(),
                pick(random, STRINGS),
                pick(random, Level.values()),
                Instant.parse("2030-01-01T00:00:00Z").plusSeconds(random.nextInt(4)),
                Duration.ofSeconds(random.nextInt(-3, 4)),
                xs,
                tags,
                counts,
                random.nextInt(5) == 0 ? null : new Place(pick(random, STRINGS), pick(random, LONGS)));
    }

    private static <T> T pick(Random random, T[] choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static String answer(CelRuntime.Program oracle, DynamicEvent event, AttrList attrs) {
        Map<String, Object> attributes = new HashMap<>();
        attrs.names().forEach(name -> attributes.put(name, attrs.value(name).orElseThrow()));
        Map<String, Object> variables = fields(event);
        variables.put("attrs", attributes);
        try {
            return oracle.eval(variables).toString();
        } catch (CelEvaluationException e) {
            return "error";
        }
    }

    private static Map<String, Object> fields(DynamicEvent event) {
        Map<String, Object> fields = new HashMap<>();
        for (int i = 0; i < event.format().size(); i++) {
            Object value = event.get(i);
            if (value instanceof DynamicEvent nested) {
                value = fields(nested);
            } else if (value instanceof long[] longs) {
                value = Arrays.stream(longs).boxed().toList();
            } else if (value instanceof Integer number) {
                value = number.longValue();
            } else if (value instanceof Float number) {
                value = number.doubleValue();
            }
            fields.put(event.format().name(i), value == null ? NullValue.NULL_VALUE : value);
        }
        return fields;
    }
}
