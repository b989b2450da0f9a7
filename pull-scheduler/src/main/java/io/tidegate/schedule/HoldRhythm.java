package io.tidegate.schedule;

import java.util.Arrays;
import java.util.Optional;

/**
 * Learns how long a peer goes between its holds, and so when the next will come. It takes its times from the caller, in nanoseconds, and is
 * not thread-safe.
 *
 * <p>A job may have several kinds of gap in turn, so it looks at the last few gaps, then at every second one, and so on, and believes the
 * series in which most are alike.
 */
public final class HoldRhythm {
    private static final int SAMPLES = 8;
    private static final int LONGEST_CYCLE = 4;
    private static final int FEWEST_ALIKE = 3;
    private static final double LEAST_SHARE = 0.7;

    /** Gaps are alike if the longest is within this factor of the shortest, which bounds what waiting for a hold can cost. */
    private static final double ALIKE = 1.3;

    private final long[] gaps = new long[SAMPLES * LONGEST_CYCLE];
    private long count;
    private long releasedAt;
    private boolean isReleased;

    /** When to stop admitting a peer's chunks, and when to give up on its hold, both counted from its release. */
    public record Pause(long from, long until) {}

    public void held(long now) {
        if (isReleased) {
            gaps[(int) (count++ % gaps.length)] = now - releasedAt;
        }
        isReleased = false;
    }

    /**
     * Returns the pause before the next hold, unless that cannot be foreseen or the pause would take much of the gap.
     *
     * @param lead how long it takes to end the chunks in flight, and to tell the peer
     */
    public Optional<Pause> released(long now, long lead) {
        releasedAt = now;
        isReleased = true;
        Pause best = null;
        double bestShare = LEAST_SHARE;
        for (int cycle = 1; cycle <= LONGEST_CYCLE; cycle++) {
            long[] series = series(cycle);
            for (int first = 0, end = 0; first < series.length; first++) {
                while (end < series.length && series[end] <= ALIKE * series[first]) {
                    end++;
                }
                double share = (double) (end - first) / series.length;
                if (end - first >= FEWEST_ALIKE && share > bestShare && series[first] > 8 * lead) {
                    bestShare = share;
                    best = new Pause(series[first] - lead, series[end - 1] + series[end - 1] / 16 + lead);
                }
            }
        }
        return Optional.ofNullable(best);
    }

    /** Returns, in order of length, the recent gaps that came a whole number of cycles before the next. */
    private long[] series(int cycle) {
        long[] series = new long[(int) Math.min(SAMPLES, count / cycle)];
        for (int i = 0; i < series.length; i++) {
            series[i] = gaps[(int) ((count - (i + 1L) * cycle) % gaps.length)];
        }
        Arrays.sort(series);
        return series;
    }
}
