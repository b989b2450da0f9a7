package io.tidegate.internal.filter;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;

/** Compares values. Each outcome is one bit, so that an operator is a mask of those that satisfy it. */
final class ValueOrder {
    static final int FAILED = 0;
    static final int LESS = 1;
    static final int SAME = 2;
    static final int GREATER = 4;

    /** Different, with neither the greater, as NaN is from any number. */
    static final int APART = 8;

    private ValueOrder() {}

    static int of(Value a, Value b) {
        if (a.tag == Value.DOUBLE && b.tag == Value.INTEGER) {
            return mixed(a.fraction, b.integer);
        } else if (a.tag == Value.INTEGER && b.tag == Value.DOUBLE) {
            return reverse(mixed(b.fraction, a.integer));
        } else if (a.tag != b.tag || a.tag == Value.BIG) {
            return a.isNumber() && b.isNumber() ? big(a, b) : FAILED;
        }
        return switch (a.tag) {
            case Value.BOOLEAN, Value.INTEGER -> sign(Long.compare(a.integer, b.integer));
            case Value.DOUBLE -> doubles(a.fraction, b.fraction);
            case Value.STRING -> strings(a.string(), b.string());
            case Value.INSTANT -> sign(((Instant) a.object()).compareTo((Instant) b.object()));
            case Value.DURATION -> sign(((Duration) a.object()).compareTo((Duration) b.object()));
            default -> FAILED;
        };
    }

    /** For equality alone, under which values of different types are merely apart. */
    static int equality(Value a, Value b) {
        if (a.tag != b.tag) {
            return a.isNumber() && b.isNumber() ? of(a, b) : APART;
        }
        return switch (a.tag) {
            case Value.NULL -> SAME;
            case Value.STRING ->
                a.string().equals(b.string()) || Times.order(a.string(), b.string()) == SAME ? SAME : APART;
            case Value.LIST -> lists(a, b);
            default -> of(a, b);
        };
    }

    private static int lists(Value a, Value b) {
        int length = a.length();
        int outcome = length == b.length() ? SAME : APART;
        var left = new Value();
        var right = new Value();
        for (int i = 0; i < length && outcome == SAME; i++) {
            left.setElement(a, i);
            right.setElement(b, i);
            outcome = equality(left, right);
        }
        return outcome;
    }

    private static int doubles(double a, double b) {
        return a < b ? LESS : a > b ? GREATER : a == b ? SAME : APART;
    }

    /** Rounding keeps order, so only a tie needs a second look. The largest longs round to 2^63, which is no long. */
    private static int mixed(double a, long b) {
        int rounded = doubles(a, (double) b);
        return rounded != SAME ? rounded : a == 0x1p63 ? GREATER : sign(Long.compare((long) a, b));
    }

    private static int big(Value a, Value b) {
        if (a.tag == Value.DOUBLE && !Double.isFinite(a.fraction)) {
            return doubles(a.fraction, 0);
        } else if (b.tag == Value.DOUBLE && !Double.isFinite(b.fraction)) {
            return doubles(0, b.fraction);
        }
        return sign(a.isDecimal() || b.isDecimal() ? written(a).compareTo(written(b)) : exact(a).compareTo(exact(b)));
    }

    /** Beside a decimal, a double stands for its shortest digits, so a price of 19.99 equals the literal 19.99. */
    static BigDecimal written(Value number) {
        return number.tag == Value.DOUBLE && number.digits == null ? shortest(number.fraction) : exact(number);
    }

    static BigDecimal shortest(double finite) {
        return new BigDecimal(NumberOutput.toString(finite, true));
    }

    private static BigDecimal exact(Value number) {
        return switch (number.tag) {
            case Value.INTEGER -> BigDecimal.valueOf(number.integer);
            case Value.DOUBLE -> number.digits != null ? number.digits : new BigDecimal(number.fraction);
            default -> number.object instanceof BigInteger big ? new BigDecimal(big) : (BigDecimal) number.object();
        };
    }

    /** Times by value, and other text by code point, where String.compareTo would put U+FFFF after an emoji. */
    private static int strings(String a, String b) {
        int asTimes = Times.order(a, b);
        if (asTimes >= 0) {
            return asTimes;
        }
        int shared = Math.min(a.length(), b.length());
        for (int i = 0; i < shared; i++) {
            if (a.charAt(i) != b.charAt(i)) {
                return sign(rank(a.charAt(i)) - rank(b.charAt(i)));
            }
        }
        return sign(a.length() - b.length());
    }

    private static int rank(char c) {
        return Character.isSurrogate(c) ? c + Character.MAX_VALUE : c;
    }

    static int sign(int difference) {
        return difference < 0 ? LESS : difference > 0 ? GREATER : SAME;
    }

    private static int reverse(int outcome) {
        return outcome == LESS ? GREATER : outcome == GREATER ? LESS : outcome;
    }
}
