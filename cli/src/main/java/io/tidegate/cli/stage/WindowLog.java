package io.tidegate.cli.stage;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Task;
import io.tidegate.cli.base.Messages;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;

/** Says when the receiver's next window opens, once for each long wait. The manager's task thread owns it. */
final class WindowLog {
    private static final Duration PERIOD = Duration.ofMillis(500);

    /** Shorter waits would fill the log. */
    private static final Duration LONG_WAIT = Duration.ofSeconds(10);

    private Instant announced = Instant.EPOCH;

    private WindowLog() {}

    static Task start(ConnectionManager manager, Connection connection) {
        var log = new WindowLog();
        return manager.every(PERIOD, () -> connection.nextWindow().ifPresent(log::announce));
    }

    private void announce(Duration wait) {
        OffsetDateTime opens = OffsetDateTime.now(ZoneId.systemDefault()).plus(wait);
        if (wait.compareTo(LONG_WAIT) >= 0
                && Duration.between(announced, opens.toInstant()).abs().compareTo(LONG_WAIT) >= 0) {
            announced = opens.toInstant();
            Messages.say("waiting for the receiver's next window, which opens in "
                    + ProgressBar.time((double) wait.toSeconds()) + ", at "
                    + opens.plus(PERIOD).truncatedTo(ChronoUnit.SECONDS));
        }
    }
}
