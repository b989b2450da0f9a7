package io.tidegate.internal.format;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.Format.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;

/** Makes formats, later versions of them, and events, from one source of randomness. */
final class Generator {
    static final List<Kind> INTEGERS = List.of(Kind.BYTE, Kind.SHORT, Kind.INT, Kind.LONG);

    private static final List<Kind> KEYS = List.of(Kind.STRING, Kind.LONG, Kind.CHAR, Kind.UUID, Kind.INSTANT);
    private static final double[] DOUBLES = {0, -0.0, Double.NaN, Double.NEGATIVE_INFINITY, Double.MIN_VALUE, 1e300, 0.1
    };

    private final Random random;
    private final boolean withAny;
    private final Map<Format, Format.Builder> evolving = new IdentityHashMap<>();
    private int names;
    private int nesting;

    /** No record class has a field of the type {@code any}. */
    Generator(Random random, boolean withAny) {
        this.random = random;
        this.withAny = withAny;
    }

    Format format(int depth) {
        Format.Builder builder = Format.builder();
        for (int i = random.nextInt(2 + 3 * depth); i >= 0; i--) {
            builder.add("f" + names++, type(depth));
        }
        if (random.nextInt(5) == 0) {
            Format.Type self = builder.self();
            Format.Type inner = Format.Type.recordOf(
                    Format.builder().add("f" + names++, self).build());
            builder.add("f" + names++, pick(List.of(self, Format.Type.listOf(self), inner)));
        }
        return builder.build();
    }

    private Format variants(int depth) {
        Format.Builder builder = Format.builder();
        for (int i = 0, count = 1 + random.nextInt(3); i < count; i++) {
            // A variant's class is declared inside its interface, so it holds no reference to itself.
            builder.add(
                    "V" + i,
                    Format.Type.recordOf(
                            Format.builder().add("f" + names++, type(depth)).build()));
        }
        return builder.buildSealed();
    }

    private Format.Type type(int depth) {
        Kind kind = depth > 0 && random.nextInt(3) == 0
                ? pick(List.of(Kind.LIST, Kind.MAP, Kind.RECORD))
                : pick(Arrays.stream(Kind.values())
                        .filter(k ->
                                k.compareTo(Kind.BLOCK) <= 0 || k.compareTo(Kind.ANY) > 0 || (withAny && k == Kind.ANY))
                        .toList());
        return switch (kind) {
            case LIST -> Format.Type.listOf(type(depth - 1));
            case MAP ->
                Format.Type.mapOf(
                        Format.Type.of(pick(KEYS)).orNull(), type(depth - 1).orNull());
            case RECORD -> Format.Type.recordOf(random.nextInt(3) == 0 ? variants(depth - 1) : format(depth - 1));
            default -> sometimesBoxed(kind);
        };
    }

    private Format.Type sometimesBoxed(Kind kind) {
        return random.nextInt(3) == 0 ? Format.Type.of(kind).orNull() : Format.Type.of(kind);
    }

    /** Adds, removes, reorders and widens fields at every level. The first survives, so versions share a field. */
    Format evolve(Format format) {
        Format.Builder builder = Format.builder();
        if (format.isSealed()) {
            for (int i = 0, count = Math.max(1, format.size() - random.nextInt(2)); i < count; i++) {
                builder.add(format.name(i), evolve(format.type(i)));
            }
            return builder.buildSealed();
        }
        evolving.put(format, builder);
        List<Map.Entry<String, Format.Type>> fields = new ArrayList<>();
        for (int i = 0; i < format.size(); i++) {
            if (i == 0 || random.nextInt(4) > 0) {
                fields.add(Map.entry(format.name(i), evolve(format.type(i))));
            }
            if (random.nextInt(4) == 0) {
                fields.add(Map.entry("f" + names++, type(1)));
            }
        }
        evolving.remove(format);
        Collections.shuffle(fields, random);
        fields.forEach(field -> builder.add(field.getKey(), field.getValue()));
        return builder.build();
    }

    private Format.Type evolve(Format.Type type) {
        return switch (type.kind()) {
            case BYTE, SHORT, INT, LONG -> sometimesBoxed(pick(INTEGERS.subList(INTEGERS.indexOf(type.kind()), 4)));
            case FLOAT -> sometimesBoxed(pick(List.of(Kind.FLOAT, Kind.DOUBLE)));
            case LIST -> Format.Type.listOf(evolve(type.element()));
            case MAP -> Format.Type.mapOf(type.key(), evolve(type.element()).orNull());
            case RECORD ->
                evolving.containsKey(type.format())
                        ? evolving.get(type.format()).self()
                        : Format.Type.recordOf(evolve(type.format()));
            default -> sometimesBoxed(type.kind());
        };
    }

    DynamicEvent event(Format format) {
        Object[] values = new Object[format.size()];
        nesting++;
        if (format.isSealed()) {
            int variant = random.nextInt(values.length);
            values[variant] = event(format.type(variant).format());
        } else {
            Arrays.setAll(values, i -> value(format.type(i)));
        }
        nesting--;
        return DynamicEvent.of(format, values);
    }

    private Object value(Format.Type type) {
        if ((type.isNullable() && random.nextInt(6) == 0) || (type.isRecursive() && nesting > 4)) {
            return null;
        }
        // Most integers are small, so that most events also fit an older, narrower version.
        long bits = random.nextInt(4) == 0 ? random.nextLong() : random.nextInt(-128, 128);
        double fraction = random.nextInt(4) == 0 ? DOUBLES[random.nextInt(DOUBLES.length)] : random.nextGaussian();
        return switch (type.kind()) {
            case BOOLEAN -> random.nextBoolean();
            case BYTE -> (byte) bits;
            case SHORT -> (short) bits;
            case CHAR -> (char) bits;
            case INT -> (int) bits;
            case LONG -> bits;
            case FLOAT -> (float) fraction;
            case DOUBLE -> fraction;
            case STRING -> text();
            case INSTANT -> Instant.ofEpochSecond(bits >> 10, random.nextInt(1_000_000_000));
            case DURATION -> Duration.ofSeconds(bits, random.nextInt(1_000_000_000));
            case UUID -> new UUID(bits, random.nextLong());
            case BLOCK -> Wire.block();
            case LIST -> list(() -> value(type.element()));
            case MAP -> map(() -> value(type.key()), () -> value(type.element()));
            case RECORD -> event(type.format());
            case ANY -> any(2);
            case BIG_INTEGER -> BigInteger.valueOf(bits).pow(3);
            case BIG_DECIMAL -> new BigDecimal(BigInteger.valueOf(bits).pow(3), random.nextInt(-40, 40));
        };
    }

    private Object any(int depth) {
        return switch (random.nextInt(depth > 0 ? 9 : 7)) {
            case 0 -> null;
            case 1 -> random.nextBoolean();
            case 2 -> random.nextLong();
            case 3 -> random.nextGaussian();
            case 4 -> text();
            case 5 -> new BigInteger(100, random).setBit(100).negate();
            case 6 -> new BigDecimal(new BigInteger(100, random), random.nextInt(-400, 400));
            case 7 -> list(() -> any(depth - 1));
            default -> map(this::text, () -> any(depth - 1));
        };
    }

    /** ASCII, or any code points, lone surrogates among them. */
    private String text() {
        int bound = pick(List.of(0x80, 0x800, 0x10000, 0x20000));
        var text = new StringBuilder();
        random.ints(random.nextInt(40), 0, bound).forEach(text::appendCodePoint);
        return text.toString();
    }

    private List<Object> list(Supplier<Object> element) {
        List<Object> list = new ArrayList<>();
        for (int i = random.nextInt(4); i > 0; i--) {
            list.add(element.get());
        }
        return list;
    }

    private Map<Object, Object> map(Supplier<Object> key, Supplier<Object> value) {
        Map<Object, Object> map = new LinkedHashMap<>();
        list(key).forEach(k -> map.put(k, value.get()));
        return map;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
