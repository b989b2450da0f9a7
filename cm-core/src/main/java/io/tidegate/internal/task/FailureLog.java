package io.tidegate.internal.task;

import io.tidegate.ClosedException;
import io.tidegate.DeadlineException;
import io.tidegate.FormatException;
import io.tidegate.HandlerException;
import io.tidegate.PeerLostException;
import io.tidegate.TidegateException;
import io.tidegate.WithdrawnException;
import org.slf4j.Logger;

/** Logs failures that may come by the million: the first few, and then ever more rarely, with their count. Thread-safe. */
public final class FailureLog {
    /** How many failures are worth keeping one by one for a caller. */
    public static final int KEPT = 64;

    private static final int LOGGED_SINGLY = 10;
    private static final long QUIET_NANOS = 60_000_000_000L;

    private final Logger log;
    private long count;
    private long lastAt;

    public FailureLog(Logger log) {
        this.log = log;
    }

    public synchronized void warn(TidegateException failure) {
        long now = System.nanoTime();
        count = now - lastAt > QUIET_NANOS ? 1 : count + 1;
        lastAt = now;
        if (count <= LOGGED_SINGLY) {
            log.warn("{}", failure.getMessage());
        } else if (Long.bitCount(count) == 1) {
            log.warn("{} (failure {} in a row; not all are logged)", failure.getMessage(), count);
        }
        log.debug("its cause", failure);
    }

    /** Describes what the program's code threw, whose own methods may throw too. */
    public static String describe(Throwable thrown) {
        try {
            return thrown.toString();
        } catch (RuntimeException e) {
            return thrown.getClass().getName();
        }
    }

    /** Makes a failure anew on the thread that will throw it, so that the stack shows the caller. */
    public static TidegateException rethrown(TidegateException failure, long others) {
        String message = failure.getMessage() + (others > 0 ? " (and " + others + " more failed)" : "");
        Throwable cause = failure.getCause();
        if (failure instanceof PeerLostException) {
            return new PeerLostException(message, cause);
        } else if (failure instanceof HandlerException) {
            return new HandlerException(message, cause);
        } else if (failure instanceof FormatException) {
            return new FormatException(message, cause);
        } else if (failure instanceof DeadlineException) {
            return new DeadlineException(message, cause);
        } else if (failure instanceof ClosedException) {
            return new ClosedException(message, cause);
        } else if (failure instanceof WithdrawnException) {
            return new WithdrawnException(message);
        }
        return new TidegateException(message, cause);
    }
}
