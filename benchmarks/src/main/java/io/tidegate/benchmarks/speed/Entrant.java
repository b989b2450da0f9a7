package io.tidegate.benchmarks.speed;

import io.tidegate.benchmarks.trial.Payload;
import io.tidegate.benchmarks.trial.Tick;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Work;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;

/**
 * A contender with a trial to run. Equal entrants run once a round, however many rows read their figures.
 *
 * @param contender the name of its class
 * @param pinned whether each of its two processes is held to a core of its own
 */
record Entrant(
        String contender,
        Work work,
        String mode,
        int bytes,
        Payload payload,
        boolean pinned,
        Duration warmUp,
        Duration measured) {
    private static final Duration SECOND = Duration.ofSeconds(1);

    /** The path of a small message is long, and the compiler needs this long to finish with it. */
    private static final Duration COMPILING = Duration.ofSeconds(5);

    static Entrant roundTrip(String contender, String mode) {
        return new Entrant(contender, Work.ROUND_TRIP, mode, Tick.BYTES, Payload.FRESH, false, COMPILING, SECOND);
    }

    static Entrant stream(String contender, String mode) {
        return new Entrant(contender, Work.STREAM, mode, Tick.BYTES, Payload.FRESH, false, COMPILING, SECOND);
    }

    static Entrant bulk(String contender, String mode, int bytes, Payload payload) {
        return new Entrant(contender, Work.BULK, mode, bytes, payload, false, SECOND, SECOND);
    }

    Entrant pin() {
        return new Entrant(contender, work, mode, bytes, payload, true, warmUp, measured);
    }

    Entrant timed(Duration newWarmUp, Duration newMeasured) {
        return new Entrant(contender, work, mode, bytes, payload, pinned, newWarmUp, newMeasured);
    }

    Trial trialIn(Path folder) {
        return new Trial(work, mode, bytes, payload, warmUp, measured, folder);
    }

    String label() {
        return contender.substring(contender.lastIndexOf('.') + 1) + " " + mode + (pinned ? ", pinned" : "");
    }

    @Override
    public String toString() {
        String what = work == Work.BULK ? (bytes >> 20) + " MiB " + lower(payload) : lower(work);
        return label() + ", " + what;
    }

    static String lower(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
