package io.tidegate.benchmarks.trial;

import java.util.Locale;
import java.util.stream.IntStream;

/** A record as programs have them: five numbers and a short text. Quotes are numbered from 1. */
public record Quote(long number, long time, double bid, double ask, int size, String symbol) {
    /** How many symbols a trial uses. Many are more than a decoder remembers. */
    public static final int FEW = 8;

    public static final int MANY = 4096;

    /** They have 4 to 8 letters. */
    private static final String[] SYMBOLS = IntStream.range(0, MANY)
            .mapToObj(i -> Integer.toString(2000 + i, 36).toUpperCase(Locale.ROOT) + "CORP.".substring(i * 3 % 5))
            .toArray(String[]::new);

    /** Returns the count of symbols that a trial's mode asks for. */
    public static int symbols(Trial trial) {
        return trial.mode().equals("varied") ? MANY : FEW;
    }

    /** Returns how many subscribers it asks for. */
    public static int subscribers(Trial trial) {
        return Character.isDigit(trial.mode().charAt(0)) ? Integer.parseInt(trial.mode()) : 1;
    }

    public static Quote of(long n, int symbols) {
        return new Quote(n, 3 * n, n + 0.25, n + 0.5, (int) n & 0xFFF, SYMBOLS[(int) n & (symbols - 1)]);
    }

    /** Throws unless this is the quote with that number. */
    public void check(long n, int symbols) {
        if (number != n
                || time != 3 * n
                || bid != n + 0.25
                || ask != n + 0.5
                || size != ((int) n & 0xFFF)
                || !symbol.equals(SYMBOLS[(int) n & (symbols - 1)])) {
            throw new IllegalStateException("expected quote " + n + ", but got quote " + number + " or a damaged one");
        }
    }
}
