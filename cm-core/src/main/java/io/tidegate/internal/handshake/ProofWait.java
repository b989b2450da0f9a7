package io.tidegate.internal.handshake;

import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.spi.UnavailableException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * How long the dialler waits for a new link to show that it works. It belongs to its {@link Negotiation}.
 *
 * <p>Only the pauses between checks are counted, and the listener answers each check on the socket. So a process that is
 * stopped or dead is not taken for a broken link, though one whose loop alone stalls that long is.
 */
final class ProofWait {
    private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long SHORTEST = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long LONGEST = TimeUnit.SECONDS.toNanos(10);

    /** The part of {@code connect-timeout} that one candidate may use, which leaves time for those after it. */
    private static final int SHARES = 6;

    private long limit;
    private long waited;

    /** Takes what is left of the dial, of which the candidates after this one need some too. */
    ProofWait(AttrList settings, long timeLeft) {
        long share = Math.min(Deadline.nanos(settings.get(HandshakeKeys.CONNECT_TIMEOUT)) / SHARES, timeLeft / 3);
        limit = Math.max(SHORTEST, Math.min(share, LONGEST));
    }

    boolean hasBegun() {
        return waited > 0;
    }

    long limit() {
        return limit;
    }

    /** The listener's limit holds too, as it would drop a handshake that outlasted its own timeout. */
    void limitTo(long nanos) {
        limit = Math.min(limit, nanos);
    }

    /** Returns the nanoseconds until the next check, or gives up with what the two ends still await. */
    long nextPause(Optional<String> dialler, Optional<String> listener) throws UnavailableException {
        if (waited >= limit) {
            throw new UnavailableException("after " + Units.formatDuration(Duration.ofNanos(limit))
                    + dialler.map(", "::concat).orElse("")
                    + listener.map("; at the listener, "::concat).orElse(""));
        }
        long pause = Math.max(SHORTEST_PAUSE, Math.min(waited / 4, LONGEST_PAUSE));
        waited += pause;
        return pause;
    }
}
