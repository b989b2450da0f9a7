package io.tidegate.benchmarks.trial;

import java.nio.file.Path;
import java.time.Duration;

/**
 * What both processes of a trial are told.
 *
 * @param mode which of its set-ups the contender uses
 * @param bytes the size of a message
 * @param payload how {@link Work#BULK} treats its payloads
 * @param folder an empty folder, in which the far end says where it can be reached
 */
public record Trial(
        Work work, String mode, int bytes, Payload payload, Duration warmUp, Duration measured, Path folder) {
    /** The longest that either end waits for the other: long, because only a trial that fails ever spends it. */
    public static final Duration PATIENCE = Duration.ofMinutes(2);

    /** Returns the longest that a whole trial may take. */
    public Duration longest() {
        return warmUp.plus(measured.multipliedBy(4)).plus(PATIENCE);
    }
}
