package io.tidegate.attr;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Sizes and durations as people write them. Safe to call from any thread. */
public final class Units {
    /** The duration written {@code forever}: the longest whose {@code toNanos()} does not overflow. */
    public static final Duration FOREVER = Duration.ofNanos(Long.MAX_VALUE);

    private static final String SIZE = "a size such as 64KiB or 1.5GB (B, kB, MB, GB, TB, KiB, MiB, GiB, TiB)";
    private static final String DURATION = "a duration such as 300ms or 1.5s (ns, us, ms, s, min, h, d), or forever";
    private static final int LONGEST_NUMBER = 64;

    private static final List<Unit> BINARY = List.of(
            new Unit("TiB", 1L << 40),
            new Unit("GiB", 1L << 30),
            new Unit("MiB", 1L << 20),
            new Unit("KiB", 1L << 10),
            new Unit("B", 1));
    private static final List<Unit> TIME = List.of(
            new Unit("d", 86_400_000_000_000L),
            new Unit("h", 3_600_000_000_000L),
            new Unit("min", 60_000_000_000L),
            new Unit("s", 1_000_000_000),
            new Unit("ms", 1_000_000),
            new Unit("us", 1_000),
            new Unit("ns", 1));

    private record Unit(String symbol, long scale) {}

    private Units() {}

    /**
     * Parses a number of bytes, such as {@code 4096}, {@code 10 MB} or {@code 1.5GiB}, to the nearest byte. Case
     * matters in the unit, since {@code Gb} usually means bits.
     *
     * @throws AttrException if the text is not such a size
     */
    public static long parseSize(String text) {
        String size = text.strip();
        int split = numberLength(size, SIZE);
        String symbol = size.substring(split).strip();
        long scale = switch (symbol) {
            case "" -> 1;
            case "kB", "KB" -> 1_000;
            case "MB" -> 1_000_000;
            case "GB" -> 1_000_000_000;
            case "TB" -> 1_000_000_000_000L;
            default -> scaleOf(symbol, BINARY, size, SIZE);
        };
        return scaled(size, split, scale, "byte");
    }

    /**
     * Parses a duration, such as {@code 300ms}, {@code 1.5 s} or {@code forever}. Only zero needs no unit.
     *
     * @throws AttrException if the text is not such a duration
     */
    public static Duration parseDuration(String text) {
        String duration = text.strip();
        if (duration.equals("forever")) {
            return FOREVER;
        }
        int split = numberLength(duration, DURATION);
        String symbol = duration.substring(split).strip();
        if (symbol.isEmpty()) {
            if (new BigDecimal(duration).signum() == 0) {
                return Duration.ZERO;
            }
            throw new AttrException("'" + duration + "' needs a unit, as in " + duration + "ms or " + duration + "s");
        }
        long scale = scaleOf(symbol.equals("m") ? "min" : symbol, TIME, duration, DURATION);
        return Duration.ofNanos(scaled(duration, split, scale, "nanosecond"));
    }

    /** Formats a size for people, to at most two decimals: {@code 1.5 GiB}. */
    public static String formatSize(long bytes) {
        return format(BigDecimal.valueOf(bytes), BINARY);
    }

    /** Formats a duration for people, to at most two decimals: {@code 300 ms}. */
    public static String formatDuration(Duration duration) {
        if (duration.compareTo(FOREVER) >= 0) {
            return "forever";
        }
        return duration.isZero() ? "0 s" : format(nanosOf(duration), TIME);
    }

    /** Formats a duration with no rounding, in the largest unit that divides it. */
    static String exactDuration(Duration duration) {
        if (duration.compareTo(FOREVER) >= 0) {
            return "forever";
        }
        if (duration.isZero()) {
            return "0s";
        }
        BigDecimal nanos = nanosOf(duration);
        for (Unit unit : TIME) {
            BigDecimal[] parts = nanos.divideAndRemainder(BigDecimal.valueOf(unit.scale()));
            if (parts[1].signum() == 0) {
                return parts[0].toBigInteger() + unit.symbol();
            }
        }
        throw new AssertionError("a nanosecond divides every duration");
    }

    private static BigDecimal nanosOf(Duration duration) {
        return BigDecimal.valueOf(duration.getSeconds()).movePointRight(9).add(BigDecimal.valueOf(duration.getNano()));
    }

    private static String format(BigDecimal amount, List<Unit> units) {
        Unit unit = units.get(units.size() - 1);
        // Compare after rounding, or a byte short of 1 GiB would print as 1024 MiB.
        for (int i = units.size() - 2; i >= 0; i--) {
            Unit larger = units.get(i);
            if (in(unit, amount).abs().compareTo(BigDecimal.valueOf(larger.scale() / unit.scale())) < 0) {
                break;
            }
            unit = larger;
        }
        return in(unit, amount).stripTrailingZeros().toPlainString() + " " + unit.symbol();
    }

    private static BigDecimal in(Unit unit, BigDecimal amount) {
        return amount.divide(BigDecimal.valueOf(unit.scale()), 2, RoundingMode.HALF_UP);
    }

    private static int numberLength(String text, String expected) {
        int end = skipDigits(text, 0);
        if (text.startsWith(".", end) && skipDigits(text, end + 1) > end + 1) {
            end = skipDigits(text, end + 1);
        }
        if (end == 0 || end > LONGEST_NUMBER) {
            String problem = text.startsWith("-") ? "is negative" : "does not start with a usable number";
            throw new AttrException("'" + text + "' " + problem + "; expected " + expected);
        }
        return end;
    }

    private static int skipDigits(String text, int from) {
        int at = from;
        while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
            at++;
        }
        return at;
    }

    private static long scaleOf(String symbol, List<Unit> units, String text, String expected) {
        String hint = "";
        for (Unit unit : units) {
            if (unit.symbol().equals(symbol)) {
                return unit.scale();
            }
            if (unit.symbol().toLowerCase(Locale.ROOT).equals(symbol.toLowerCase(Locale.ROOT))) {
                hint = " (did you mean '" + unit.symbol() + "'?)";
            }
        }
        throw new AttrException(
                "'" + text + "' has the unknown unit '" + symbol + "'" + hint + "; expected " + expected);
    }

    private static long scaled(String text, int split, long scale, String smallest) {
        BigDecimal exact = new BigDecimal(text.substring(0, split)).multiply(BigDecimal.valueOf(scale));
        if (exact.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
            throw new AttrException("'" + text + "' is too large: the limit is 2^63-1 " + smallest + "s");
        }
        if (exact.signum() > 0 && exact.compareTo(BigDecimal.ONE) < 0) {
            throw new AttrException("'" + text + "' is less than one " + smallest);
        }
        return exact.setScale(0, RoundingMode.HALF_UP).longValueExact();
    }
}
