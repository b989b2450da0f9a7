package io.tidegate.internal.filter;

import io.tidegate.internal.filter.Expr.Op;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** CEL's text and arithmetic for instants and durations. Null stands for an evaluation error. */
final class Times {
    private static final int MAX_LENGTH = 64;
    private static final Pattern RFC_3339 =
            Pattern.compile("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,9})?(?:Z|[+-]\\d\\d:\\d\\d)");
    private static final Pattern TERM = Pattern.compile("(\\d++\\.?+\\d*+|\\.\\d++)(ns|us|ms|s|m|h)");
    private static final Pattern TERMS = Pattern.compile("[+-]?(?:0|(?:" + TERM + ")+)");
    private static final Map<String, Long> NANOS = Map.of(
            "ns",
            1L,
            "us",
            1_000L,
            "ms",
            1_000_000L,
            "s",
            1_000_000_000L,
            "m",
            60_000_000_000L,
            "h",
            3_600_000_000_000L);

    private Times() {}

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
            long unit = Objects.requireNonNull(NANOS.get(term.group(2)));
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
