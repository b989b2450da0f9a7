package io.tidegate.benchmarks.trial;

/** The small message: 64 bytes, of which a receiver can check every one. Ticks are numbered from 1. */
public record Tick(long number, long a, long b, long c, long d, long e, long f, long g) {
    public static final int WORDS = 8;
    public static final int BYTES = WORDS * Long.BYTES;

    public static Tick of(long n) {
        return new Tick(n, word(n, 1), word(n, 2), word(n, 3), word(n, 4), word(n, 5), word(n, 6), word(n, 7));
    }

    /** Returns a word of a tick, for contenders that write and read bytes. */
    public static long word(long number, int index) {
        return number + index;
    }

    /** Throws unless this is the tick with that number. */
    public void check(long expected) {
        check(expected, number, a, b, c, d, e, f, g);
    }

    /** Throws unless these are the words of the tick with that number. */
    public static void check(long n, long number, long a, long b, long c, long d, long e, long f, long g) {
        long wrong = (number ^ n)
                | (a ^ word(n, 1))
                | (b ^ word(n, 2))
                | (c ^ word(n, 3))
                | (d ^ word(n, 4))
                | (e ^ word(n, 5))
                | (f ^ word(n, 6))
                | (g ^ word(n, 7));
        if (wrong != 0) {
            throw new IllegalStateException("expected tick " + n + ", but got tick " + number + " or a damaged one");
        }
    }
}
