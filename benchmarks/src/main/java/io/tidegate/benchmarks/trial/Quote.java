package io.tidegate.benchmarks.trial;

/** A record as programs have them: five numbers and a short text. Quotes are numbered from 1. */
public record Quote(long number, long time, double bid, double ask, int size, String symbol) {
    private static final String[] SYMBOLS = {
        "ACME", "GLOBEX", "INITECH", "HOOLI", "UMBRELLA", "WONKA", "SOYLENT", "TYRELL.B"
    };

    public static Quote of(long n) {
        return new Quote(n, 3 * n, n + 0.25, n + 0.5, (int) n & 0xFFF, SYMBOLS[(int) n & (SYMBOLS.length - 1)]);
    }

    /** Throws unless this is the quote with that number. */
    public void check(long n) {
        if (number != n
                || time != 3 * n
                || bid != n + 0.25
                || ask != n + 0.5
                || size != ((int) n & 0xFFF)
                || !symbol.equals(SYMBOLS[(int) n & (SYMBOLS.length - 1)])) {
            throw new IllegalStateException("expected quote " + n + ", but got quote " + number + " or a damaged one");
        }
    }
}
