package io.tidegate.internal.format;

import io.tidegate.FormatException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the text of a {@code @Default}. All events share the one value. */
final class Defaults {
    private Defaults() {}

    static @Nullable Object parse(String text, Target target) {
        try {
            return value(text, target);
        } catch (FormatException e) {
            throw new FormatException("the @Default is not valid: " + e.getMessage(), e);
        }
    }

    private static @Nullable Object value(String text, Target target) {
        Class<?> raw = target.raw();
        if (target.javaType().converter() != null) {
            return target.convert(value(text, target.unconverted()));
        }
        try {
            return switch (target.type().kind()) {
                case BOOLEAN -> {
                    if (!text.equals("true") && !text.equals("false")) {
                        throw target.unfit(text, "expected true or false");
                    }
                    yield Boolean.valueOf(text);
                }
                case BYTE, SHORT, INT, LONG -> Conversion.fromBig(new BigInteger(text), target);
                case FLOAT, DOUBLE -> fraction(text, target);
                case STRING -> raw.isEnum() ? new EnumReader(target).declared(text) : text;
                case LIST -> expect("[]", empty(raw), text, target);
                case MAP -> expect("{}", Map.of(), text, target);
                case RECORD, BLOCK ->
                    throw target.unfit(text, "it can have no default; replace null in the constructor");
                default -> Conversion.fromText(text, target);
            };
        } catch (NumberFormatException e) {
            throw target.unfit(text, "expected a number of that type");
        }
    }

    private static Object fraction(String text, Target target) {
        double value = Double.parseDouble(text);
        boolean overflows = Double.isInfinite(value) && !text.contains("Infinity");
        if (overflows || (value == 0 && new BigDecimal(text).signum() != 0)) {
            throw target.unfit(text, "it is out of range");
        }
        return Conversion.fromFraction(value, target);
    }

    private static Object empty(Class<?> list) {
        if (list.isArray()) {
            return Array.newInstance(list.getComponentType(), 0);
        }
        return list == Set.class ? Set.of() : List.of();
    }

    private static Object expect(String wanted, Object value, String text, Target target) {
        if (!text.equals(wanted)) {
            throw target.unfit(text, "its default can only be " + wanted);
        }
        return value;
    }

    /** Says how a primitive can be made to take a value that is not there. */
    static String remedies(Target primitive) {
        Class<?> type = primitive.raw();
        String box =
                "box it as " + MethodType.methodType(type).wrap().returnType().getSimpleName();
        String example = type == boolean.class ? "false" : type == char.class ? "?" : "0";
        return primitive.path().endsWith("[]") ? box : box + ", or give it @Default(\"" + example + "\")";
    }
}
