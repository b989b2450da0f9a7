package io.tidegate.evpath.record;

import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.evpath.layout.CType;
import io.tidegate.evpath.layout.CType.Meaning;
import io.tidegate.internal.base.Text;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks a value against the C number that is to hold it. */
final class Numbers {
    private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

    private Numbers() {}

    /** With {@code bits}, a {@code byte} or {@code long} stands for the unsigned number that has the same bits. */
    static long integer(CType.Scalar type, @Nullable Object value, boolean bits) {
        boolean unsigned = type.meaning() != Meaning.INTEGER;
        int width = Byte.SIZE * type.size();
        if (bits && value instanceof Byte raw && type.size() == 1) {
            return raw;
        } else if (bits && value instanceof Long raw && type.size() == Long.BYTES) {
            return raw;
        } else if (value instanceof BigInteger big && unsigned && big.signum() > 0 && big.bitLength() <= width) {
            return big.longValue();
        }
        long number = whole(value, type);
        // C leaves the sign of a char open.
        boolean fits = (type.meaning() != Meaning.UNSIGNED && number >> (width - 1) == number >> 63)
                || (unsigned && number >= 0 && number >>> (width - 1) <= 1);
        if (!fits) {
            throw unsuitable(value, type);
        }
        return number;
    }

    private static long whole(@Nullable Object value, CType.Scalar type) {
        if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return ((Number) value).longValue();
        } else if (value instanceof Boolean flag) {
            return flag ? 1 : 0;
        } else if (value instanceof Character letter) {
            return letter;
        } else if (value instanceof String text && text.length() == 1 && type.meaning() == Meaning.CHAR) {
            return text.charAt(0);
        } else if (value instanceof Double number && Math.abs(number) <= 1L << 53 && number == Math.rint(number)) {
            return number.longValue();
        }
        throw unsuitable(value, type);
    }

    static double real(CType.Scalar type, @Nullable Object value) {
        if (value instanceof String text && NOT_FINITE.contains(text)) {
            return Double.parseDouble(text);
        } else if (value instanceof Number given) {
            double number = given.doubleValue();
            double held = type.size() == Float.BYTES ? (float) number : number;
            boolean wasInfinite = (given instanceof Double || given instanceof Float) && Double.isInfinite(number);
            if (Double.isInfinite(held) == wasInfinite) {
                return number;
            }
        }
        throw unsuitable(value, type);
    }

    private static FormatException unsuitable(@Nullable Object value, CType.Scalar type) {
        String what = switch (type.meaning()) {
            case INTEGER -> "an integer";
            case UNSIGNED -> "an unsigned integer";
            case CHAR -> "a char";
            case FLOAT -> "a float";
        };
        return unsuitable(value, what + " of " + type.size() + (type.size() == 1 ? " byte" : " bytes"));
    }

    static FormatException unsuitable(@Nullable Object value, String wanted) {
        String given = value instanceof String
                ? "\"" + value + "\""
                : value instanceof List || (value != null && value.getClass().isArray())
                        ? "an array"
                        : value instanceof Map || value instanceof DynamicEvent ? "an object" : String.valueOf(value);
        return new FormatException("it takes " + wanted + ", but was given " + Text.printable(given));
    }
}
