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
 * @param tuned whether its JVMs get the flags that benchmarks use, or run as they come
 */
record Entrant(
        String contender,
        Work work,
        String mode,
        int bytes,
        Payload payload,
        boolean pinned,
        boolean tuned,
        Duration warmUp,
        Duration measured) {
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Duration MEASURED = Duration.ofMillis(1200);

    /** The path of a small message is long, and the compiler needs this long to finish with it. */
    private static final Duration COMPILING = Duration.ofSeconds(4);

    static Entrant roundTrip(String contender, String mode) {
        return new Entrant(
                contender, Work.ROUND_TRIP, mode, Tick.BYTES, Payload.FRESH, false, true, COMPILING, MEASURED);
    }

    static Entrant stream(String contender, String mode) {
        return new Entrant(contender, Work.STREAM, mode, Tick.BYTES, Payload.FRESH, false, true, COMPILING, MEASURED);
    }

    static Entrant bulk(String contender, String mode, int bytes, Payload payload) {
        // A turn starts and ends with nothing in flight, so it must hold many payloads.
        Duration measured = bytes > 1 << 20 ? MEASURED.multipliedBy(2) : MEASURED;
        return new Entrant(contender, Work.BULK, mode, bytes, payload, false, true, SECOND, measured);
    }

    Entrant pin() {
        return new Entrant(contender, work, mode, bytes, payload, true, tuned, warmUp, measured);
    }

    Entrant stock() {
        return new Entrant(contender, work, mode, bytes, payload, pinned, false, warmUp, measured);
    }

    Entrant warmedFor(double seconds) {
        return timed(Duration.ofMillis((long) (1000 * seconds)), measured);
    }

    Entrant timed(Duration newWarmUp, Duration newMeasured) {
        return new Entrant(contender, work, mode, bytes, payload, pinned, tuned, newWarmUp, newMeasured);
    }

    /** Returns whether it runs on a {@link LossyHost}. */
    boolean isLossy() {
        return mode.endsWith("/lossy");
    }

    Duration longest() {
        return trialIn(Path.of("")).longest();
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
