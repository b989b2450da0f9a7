package io.tidegate.benchmarks.product;

import org.jspecify.annotations.Nullable;

/**
 * Who sends to whom in a mode of {@link Scale}: {@code fan-out/N}, {@code fan-in/N}, {@code streams/N}, or {@code
 * stalled/POLICY}, where the policy may be {@code none}. Every producer sends every stream to every subscriber, and
 * each producer and subscriber is a manager of its own.
 *
 * @param stalled the {@code overflow} of one more subscriber, whose handler does not return
 * @param counted whether encodings are counted, after the timing
 */
record Layout(
        int producers,
        int streams,
        int subscribers,
        @Nullable String stalled,
        boolean counted) {
    static final String COUNTED_STREAM = "counted";

    static final String CONTACTS = "contacts";
    static final String PID = "pid";
    static final String FINISHED = "finished";

    private static final int COUNT_BITS = 40;

    static Layout of(String mode) {
        String value = mode.substring(mode.indexOf('/') + 1);
        return switch (mode.split("/", 2)[0]) {
            case "fan-out" -> new Layout(1, 1, Integer.parseInt(value), null, true);
            case "fan-in" -> new Layout(Integer.parseInt(value), 1, 1, null, false);
            case "streams" -> new Layout(1, Integer.parseInt(value), 1, null, false);
            case "stalled" -> new Layout(1, 1, 1, value.equals("none") ? null : value, false);
            default -> throw new IllegalArgumentException("there is no mode " + mode);
        };
    }

    static String stream(int index) {
        return "ticks." + index;
    }

    /** A tick's number says who sent it, so that a subscriber checks each producer's order without a look-up. */
    static long number(int producer, long count) {
        return (long) producer << COUNT_BITS | count;
    }

    static int producer(long number) {
        return (int) (number >>> COUNT_BITS);
    }
}
