package io.tidegate.internal.settings;

import io.tidegate.attr.AttrException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/**
 * Where a subscriber that has no place yet begins. Immutable.
 *
 * @param value the first sequence, or a time in microseconds since 1970
 */
public record Start(Kind kind, long value) {
    public static final Start RETAINED = new Start(Kind.RETAINED, 0);

    /** The ways of saying it. */
    public enum Kind {
        RETAINED,
        LATEST,
        EARLIEST,
        SEQUENCE,
        TIME
    }

    /** Returns a time in microseconds since 1970, rounded down. */
    public static long micros(Instant time) {
        return Math.addExact(Math.multiplyExact(time.getEpochSecond(), 1_000_000), time.getNano() / 1000);
    }

    static Start parse(String text) {
        String start = text.strip();
        try {
            return switch (start) {
                case "retained" -> RETAINED;
                case "latest" -> new Start(Kind.LATEST, 0);
                case "earliest" -> new Start(Kind.EARLIEST, 0);
                default ->
                    start.contains(":")
                            ? new Start(
                                    Kind.TIME,
                                    micros(OffsetDateTime.parse(start.replace(' ', 'T'))
                                            .toInstant()))
                            : sequence(start);
            };
        } catch (NumberFormatException | ArithmeticException | DateTimeException e) {
            throw new AttrException(
                    "expected retained, latest, earliest, a sequence from 1, or an instant with its zone, as in 2026-03-01T12:00:00Z");
        }
    }

    @Override
    public String toString() {
        return switch (kind) {
            case SEQUENCE -> Long.toString(value);
            case TIME -> Instant.EPOCH.plus(value, ChronoUnit.MICROS).toString();
            default -> kind.name().toLowerCase(Locale.ROOT);
        };
    }

    private static Start sequence(String text) {
        long first = Long.parseLong(text);
        if (first < 1) {
            throw new NumberFormatException(text);
        }
        return new Start(Kind.SEQUENCE, first);
    }
}
