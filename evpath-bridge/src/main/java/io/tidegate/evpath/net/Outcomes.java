package io.tidegate.evpath.net;

import io.tidegate.ClosedException;
import io.tidegate.DeadlineException;
import io.tidegate.TidegateException;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.task.FailureLog;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;

/** What a listener's waits are to be told: senders that have gone, failures, and closing. Thread-safe. */
final class Outcomes {
    private final FailureLog log = new FailureLog(Server.LOG);
    private final Queue<TidegateException> failures = new ArrayDeque<>();
    private long uncounted;
    private long gone;
    private boolean closed;

    synchronized void failed(TidegateException failure) {
        log.warn(failure);
        if (failures.size() < FailureLog.KEPT) {
            failures.add(failure);
        } else {
            uncounted++;
        }
        notifyAll();
    }

    /** Logs a caller that was no EVPath program, and so has lost nothing. */
    void refused(String line) {
        log.warn(new TidegateException(line));
    }

    synchronized void senderGone() {
        gone++;
        notifyAll();
    }

    synchronized void close() {
        closed = true;
        notifyAll();
    }

    synchronized void await(int senders, Deadline deadline) {
        while (true) {
            TidegateException failure = failures.poll();
            if (failure != null) {
                long others = uncounted;
                uncounted = 0;
                throw FailureLog.rethrown(failure, others);
            } else if (gone >= senders) {
                return;
            } else if (closed) {
                throw new ClosedException("the EVPath listener is closed");
            } else if (deadline.remaining() == 0) {
                throw new DeadlineException(
                        gone + " of " + senders + " EVPath senders had disconnected after " + deadline);
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, deadline.remaining());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new TidegateException("interrupted while waiting for EVPath senders", e);
            }
        }
    }
}
