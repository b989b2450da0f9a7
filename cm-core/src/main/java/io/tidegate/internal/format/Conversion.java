package io.tidegate.internal.format;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.tidegate.Format.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads a single value as another kind. An integer is never changed; a fraction rounds to the target's precision. */
record Conversion(ValueReader sent, Target target) implements ValueReader {
    private static final int MAX_SHOWN = 300;

    /** Parsing a number takes quadratic time. */
    private static final int MAX_DIGITS = 10_000;

    /** A whole double with more digits keeps its exponent, as in JSON. */
    private static final int PLAIN_DIGITS = 21;

    static boolean exists(Kind from, Target target) {
        Kind to = target.type().kind();
        boolean toFraction = to == Kind.FLOAT || to == Kind.DOUBLE;
        boolean toInteger = to == Kind.BYTE || to == Kind.SHORT || to == Kind.INT || to == Kind.LONG;
        boolean toBig = to == Kind.BIG_INTEGER || to == Kind.BIG_DECIMAL;
        return switch (from) {
            case BYTE, SHORT, INT, LONG, BIG_INTEGER -> toFraction || toInteger || toBig;
            case FLOAT, DOUBLE, BIG_DECIMAL -> toFraction || to == Kind.BIG_DECIMAL;
            case CHAR -> target.raw() == String.class;
            case STRING ->
                toBig
                        || to == Kind.INSTANT
                        || to == Kind.DURATION
                        || to == Kind.UUID
                        || to == Kind.CHAR
                        || target.raw() == byte[].class;
            default -> false;
        };
    }

    @Override
    public @Nullable Object read(ByteSource source, ByteBuffer in) {
        Object value = sent.read(source, in);
        if (value instanceof BigInteger || value instanceof BigDecimal) {
            return fromBig((Number) value, target);
        } else if (value instanceof Float number
                && Float.isFinite(number)
                && target.type().kind() == Kind.BIG_DECIMAL) {
            return decimal(NumberOutput.toString(number.floatValue(), true));
        } else if (value instanceof Double || value instanceof Float) {
            return fromFraction(((Number) value).doubleValue(), target);
        } else if (value instanceof Number number) {
            return fromInteger(number.longValue(), target);
        } else if (value instanceof String text) {
            return fromText(text, target);
        }
        return value == null ? null : value.toString();
    }

    private static Object fromInteger(long value, Target target) {
        Number converted = switch (target.type().kind()) {
            case BYTE -> Byte.valueOf((byte) value);
            case SHORT -> Short.valueOf((short) value);
            case INT -> Integer.valueOf((int) value);
            case FLOAT -> Float.valueOf((float) value);
            case DOUBLE -> Double.valueOf((double) value);
            case BIG_INTEGER -> BigInteger.valueOf(value);
            case BIG_DECIMAL -> BigDecimal.valueOf(value);
            default -> Long.valueOf(value);
        };
        // The largest long rounds up to 2^63, which the cast back would hide.
        if (converted.longValue() != value
                || (value == Long.MAX_VALUE && (converted instanceof Float || converted instanceof Double))) {
            throw target.unfit(value, "it does not fit exactly; use a wider type");
        }
        return converted;
    }

    static Object fromFraction(double value, Target target) {
        if (target.type().kind() == Kind.DOUBLE) {
            return value;
        } else if (target.type().kind() == Kind.BIG_DECIMAL) {
            if (!Double.isFinite(value)) {
                throw target.unfit(value, "it is not finite; use a double");
            }
            // The shortest digits that give this double, so JSON's 19.99 is 19.99.
            return decimal(NumberOutput.toString(value, true));
        }
        float rounded = (float) value;
        if (Float.isInfinite(rounded) != Double.isInfinite(value) || (rounded == 0) != (value == 0)) {
            throw target.unfit(value, "it is out of range; use a double");
        }
        return rounded;
    }

    /** Java writes 0.0001 as 1.0E-4, whose zero is no digit of the number, and 25000000.0 as 2.5E7. */
    private static BigDecimal decimal(String shortest) {
        BigDecimal number = new BigDecimal(shortest).stripTrailingZeros();
        boolean plain = number.precision() - number.scale() <= PLAIN_DIGITS;
        return number.scale() < 1 && plain ? number.setScale(1) : number;
    }

    /** Converts a BigInteger or BigDecimal. */
    static Object fromBig(Number value, Target target) {
        if (value instanceof BigInteger integer && integer.bitLength() < Long.SIZE) {
            return fromInteger(integer.longValue(), target);
        }
        Kind to = target.type().kind();
        if (to == Kind.BIG_DECIMAL) {
            return value instanceof BigInteger integer ? new BigDecimal(integer) : value;
        } else if (to == Kind.BIG_INTEGER && value instanceof BigInteger) {
            return value;
        }
        double rounded = to == Kind.FLOAT ? value.floatValue() : value.doubleValue();
        if ((to == Kind.FLOAT || to == Kind.DOUBLE) && Double.isFinite(rounded)) {
            boolean fits = value instanceof BigDecimal decimal
                    ? rounded != 0 || decimal.signum() == 0
                    : new BigDecimal(rounded).toBigInteger().equals(value);
            if (fits) {
                return fromFraction(rounded, target);
            }
        }
        throw target.unfit(value, "it does not fit; use a BigDecimal to keep such numbers");
    }

    static Object fromText(String text, Target target) {
        Kind to = target.type().kind();
        try {
            Object value = switch (to) {
                case INSTANT -> Instant.parse(text);
                case DURATION -> Duration.parse(text);
                case UUID -> UUID.fromString(text);
                case CHAR -> text.length() == 1 ? Character.valueOf(text.charAt(0)) : null;
                case BIG_INTEGER -> text.length() > MAX_DIGITS ? null : new BigInteger(text);
                case BIG_DECIMAL -> text.length() > MAX_DIGITS ? null : new BigDecimal(text);
                default -> Base64.getDecoder().decode(text);
            };
            // UUID.fromString also takes groups of the wrong length, and drops the digits that overflow.
            if (value != null && (to != Kind.UUID || value.toString().equalsIgnoreCase(text))) {
                return value;
            }
        } catch (DateTimeException | IllegalArgumentException e) {
            throw target.unfit(text, expected(to));
        }
        throw target.unfit(text, expected(to));
    }

    private static String expected(Kind kind) {
        return switch (kind) {
            case INSTANT -> "expected a time such as 2030-01-31T12:00:00Z";
            case DURATION -> "expected a duration such as PT1.5S";
            case UUID -> "expected hexadecimal digits in groups of 8-4-4-4-12";
            case CHAR -> "expected one character";
            case BIG_INTEGER, BIG_DECIMAL -> "expected a number of that type, in at most " + MAX_DIGITS + " characters";
            default -> "expected base64";
        };
    }

    /** A value or type from a peer, cut to a length that suits an error message. */
    static String brief(@Nullable Object value) {
        String text = String.valueOf(value);
        String cut = text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "..." : text;
        return value instanceof String ? '"' + cut + '"' : cut;
    }
}
