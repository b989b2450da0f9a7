package io.tidegate.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Block;
import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.Format.Kind;
import io.tidegate.FormatException;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;

@PropertyDefaults(shrinking = ShrinkingMode.OFF)
class CodecPropertiesTest {
    @Property(seed = "41", tries = 600)
    void anEventOfAnyFormatSurvivesItsBytes(@ForAll Random random) {
        var generator = new Generator(random, true);
        DynamicEvent event = generator.event(generator.format(3));
        DynamicEvent decoded = Wire.send(event, DynamicEvent.class);
        assertThat(decoded).isEqualTo(event);
        assertThat(bytes(decoded)).isEqualTo(bytes(event));
    }

    @Property(seed = "42", tries = 300)
    void anEventCutShortIsMalformed(@ForAll Random random) {
        var generator = new Generator(random, true);
        DynamicEvent event = generator.event(generator.format(2));
        List<Block> blocks = new ArrayList<>();
        byte[] bytes = Wire.bytes(event, blocks);
        int end = random.nextInt(bytes.length);
        assertThatThrownBy(() ->
                        Codecs.decoder(event.format(), DynamicEvent.class).decode(Wire.buffer(bytes), 0, end, blocks))
                .isInstanceOf(MalformedException.class);
    }

    @Property(seed = "43", tries = 2)
    void aRecordOfAnyFormatHasTheBytesOfItsDynamicTwin(@ForAll Random random) throws Exception {
        var generator = new Generator(random, false);
        List<Format> formats =
                Stream.generate(() -> generator.format(3)).limit(25).toList();
        Map<Format, Class<?>> classes = RecordClasses.compile(formats, random);
        for (Format format : formats) {
            for (int i = 0; i < 10; i++) {
                DynamicEvent event = generator.event(format);
                Object twin = Wire.send(event, classes.get(format));
                assertThat(bytes(twin)).isEqualTo(bytes(event));
                assertThat(Wire.send(twin, DynamicEvent.class)).isEqualTo(event);
            }
        }
    }

    @Property(seed = "44", tries = 2)
    void everyVersionReadsEveryOtherOrNamesTheFieldThatDoesNotFit(@ForAll Random random) throws Exception {
        var generator = new Generator(random, false);
        List<List<Format>> families = Stream.generate(() -> generator.format(2))
                .limit(12)
                .map(first -> List.of(first, generator.evolve(first), generator.evolve(first)))
                .toList();
        var classes =
                RecordClasses.compile(families.stream().flatMap(List::stream).toList(), random);
        for (List<Format> versions : families) {
            for (Format sent : versions) {
                for (int i = 0; i < 10; i++) {
                    DynamicEvent event = generator.event(sent);
                    Object sender = i % 2 == 0 ? event : Wire.send(event, classes.get(sent));
                    versions.forEach(read -> checkReading(event, sender, read, classes.get(read)));
                }
            }
        }
    }

    private static void checkReading(DynamicEvent event, Object sender, Format format, Class<?> type) {
        List<String> unfit = new ArrayList<>();
        DynamicEvent expected = project(event, format, unfit);
        if (unfit.isEmpty()) {
            assertThat(Wire.send(Wire.send(sender, type), DynamicEvent.class)).isEqualTo(expected);
        } else {
            assertThatThrownBy(() -> Wire.send(sender, type))
                    .isInstanceOf(FormatException.class)
                    .hasMessageFindingMatch("\\b(" + String.join("|", unfit) + ")\\b");
        }
        Statistics.collect(unfit.isEmpty() ? "read" : "refused");
        Statistics.coverage(seen -> seen.check("refused").percentage(share -> share > 1 && share < 50));
    }

    /** The documented rules of evolution, applied to values and not to bytes. */
    private static DynamicEvent project(DynamicEvent event, Format format, List<String> unfit) {
        for (int i = 0; format.isSealed() && i < event.format().size(); i++) {
            if (event.get(i) != null && format.indexOf(event.format().name(i)) < 0) {
                unfit.add(event.format().name(i));
                return null;
            }
        }
        Object[] values = new Object[format.size()];
        for (int i = 0; i < values.length; i++) {
            String name = format.name(i);
            values[i] = project(event.format().indexOf(name) < 0 ? null : event.get(name), format.type(i), name, unfit);
        }
        return DynamicEvent.of(format, values);
    }

    private static Object project(Object value, Format.Type type, String name, List<String> unfit) {
        if (value == null) {
            return type.isNullable()
                    ? null
                    : switch (type.kind()) {
                        case BOOLEAN -> true;
                        case CHAR -> '1';
                        default -> number(1, type.kind(), name, unfit);
                    };
        } else if (value instanceof DynamicEvent nested) {
            return project(nested, type.format(), unfit);
        } else if (value instanceof Map<?, ?> map) {
            Map<Object, Object> result = new LinkedHashMap<>();
            map.forEach((key, element) -> result.put(key, project(element, type.element(), name, unfit)));
            return result;
        } else if (type.kind() == Kind.LIST) {
            Object array = value instanceof List<?> list ? list.toArray() : value;
            Object[] result = new Object[Array.getLength(array)];
            if (!type.element().isNullable() && value instanceof List<?> list && list.contains(null)) {
                unfit.add(name);
            }
            Arrays.setAll(result, i -> project(Array.get(array, i), type.element(), name, unfit));
            return Arrays.asList(result);
        }
        return value instanceof Number number && !type.kind().name().startsWith("BIG")
                ? number(number, type.kind(), name, unfit)
                : value;
    }

    private static Object number(Number value, Kind kind, String name, List<String> unfit) {
        Number result = switch (kind) {
            case BYTE -> Byte.valueOf(value.byteValue());
            case SHORT -> Short.valueOf(value.shortValue());
            case INT -> Integer.valueOf(value.intValue());
            case LONG -> Long.valueOf(value.longValue());
            case FLOAT -> Float.valueOf(value.floatValue());
            default -> Double.valueOf(value.doubleValue());
        };
        double before = value.doubleValue();
        double after = result.doubleValue();
        if (Generator.INTEGERS.contains(kind)
                ? result.longValue() != value.longValue()
                : (before != 0 && after == 0) || (Double.isFinite(before) && Double.isInfinite(after))) {
            unfit.add(name);
        }
        return result;
    }

    private static byte[] bytes(Object event) {
        return Wire.bytes(event, new ArrayList<>());
    }
}
