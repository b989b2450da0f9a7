package io.tidegate.internal.filter;

import io.tidegate.internal.filter.Expr.Op;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The text, order and arithmetic of times and durations. Null stands for an evaluation error. */
final class Times {
    private static final int MAX_LENGTH = 64;
    private static final Pattern RFC_3339 =
            Pattern.compile("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,9})?(?:Z|[+-]\\d\\d:\\d\\d)");
    private static final Pattern TERM = Pattern.compile("(\\d++\\.?+\\d*+|\\.\\d++)(ns|us|ms|s|m|h)");
    private static final Pattern TERMS = Pattern.compile("[+-]?(?:0|(?:" + TERM + ")+)");
    private static final List<String> UNITS = List.of("ns", "us", "ms", "s", "m", "h");
    private static final long[] NANOS = {1, 1_000, 1_000_000, 1_000_000_000, 60_000_000_000L, 3_600_000_000_000L};

    private static final Pattern DATE_OR_TIME =
            Pattern.compile("(?:([+-]\\d{4,9}|\\d{4})-(\\d\\d)-(\\d\\d)(?:$|[T ](?=.)))?"
                    + "(?:([01]?\\d|2[0-3]):([0-5]\\d)(?::([0-5]\\d(?:\\.\\d{1,9})?))?"
                    + "(?:(Z|[+-]\\d\\d:\\d\\d)(?:\\[.+])?)?)?");

    private Times() {}

    /** A quick test that keeps most text from the pattern, which allocates. */
    static boolean mayBeTime(String text) {
        if (text.length() < 4 || text.charAt(0) > '9') {
            return false;
        }
        return text.charAt(1) == ':' || text.charAt(2) == ':' || text.startsWith("-", 4) || text.charAt(0) < '0';
    }

    /** Orders two texts that spell dates or times, as a {@link ValueOrder} outcome. Returns -1 for any other pair. */
    static int order(String a, String b) {
        Matcher left = mayBeTime(a) && mayBeTime(b) ? DATE_OR_TIME.matcher(a) : null;
        Matcher right = left != null && left.matches() ? DATE_OR_TIME.matcher(b) : null;
        if (left == null || right == null || !right.matches()) {
            return -1;
        }
        boolean offsets = left.group(7) != null && right.group(7) != null;
        try {
            int sign = seconds(left, offsets).compareTo(seconds(right, offsets));
            return (left.group(1) == null) == (right.group(1) == null) ? ValueOrder.sign(sign) : ValueOrder.FAILED;
        } catch (DateTimeException noSuchDate) {
            return -1;
        }
    }

    private static BigDecimal seconds(Matcher time, boolean withOffset) {
        IntUnaryOperator part = group -> time.group(group) == null ? 0 : Integer.parseInt(time.group(group));
        long day = time.group(1) == null
                ? 0
                : LocalDate.of(part.applyAsInt(1), part.applyAsInt(2), part.applyAsInt(3))
                        .toEpochDay();
        long whole = ((day * 24 + part.applyAsInt(4)) * 60 + part.applyAsInt(5)) * 60;
        whole -= withOffset ? ZoneOffset.of(time.group(7)).getTotalSeconds() : 0;
        return new BigDecimal(Objects.requireNonNullElse(time.group(6), "0")).add(BigDecimal.valueOf(whole));
    }

    static @Nullable Object parse(Op op, String given) {
        // A ZonedDateTime ends with its region, which adds nothing to the offset.
        int region = op == Op.TIMESTAMP && given.endsWith("]") ? given.indexOf('[') : -1;
        String text = region < 0 ? given : given.substring(0, region);
        if (text.length() > MAX_LENGTH
                || !(op == Op.TIMESTAMP ? RFC_3339 : TERMS).matcher(text).matches()) {
            return null;
        }
        try {
            return op == Op.TIMESTAMP ? OffsetDateTime.parse(text).toInstant() : duration(text);
        } catch (DateTimeException | ArithmeticException e) {
            return null;
        }
    }

    private static Duration duration(String text) {
        BigDecimal nanos = BigDecimal.ZERO;
        for (Matcher term = TERM.matcher(text); term.find(); ) {
            long unit = NANOS[UNITS.indexOf(term.group(2))];
            nanos = nanos.add(new BigDecimal(term.group(1)).multiply(BigDecimal.valueOf(unit)));
        }
        BigInteger[] parts = nanos.toBigInteger().divideAndRemainder(BigInteger.TEN.pow(9));
        Duration length = Duration.ofSeconds(parts[0].longValueExact(), parts[1].longValue());
        return text.startsWith("-") ? length.negated() : length;
    }

    static @Nullable Object combine(Op op, @Nullable Object left, @Nullable Object right) {
        if (op != Op.ADD && op != Op.SUBTRACT) {
            return null;
        }
        boolean add = op == Op.ADD;
        try {
            if (left instanceof Instant a && right instanceof Duration b) {
                return add ? a.plus(b) : a.minus(b);
            } else if (left instanceof Duration a && right instanceof Duration b) {
                return add ? a.plus(b) : a.minus(b);
            } else if (add && left instanceof Duration a && right instanceof Instant b) {
                return b.plus(a);
            } else if (!add && left instanceof Instant a && right instanceof Instant b) {
                return Duration.between(b, a);
            }
            return null;
        } catch (DateTimeException | ArithmeticException e) {
            return null;
        }
    }
}
