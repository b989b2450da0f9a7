package io.tidegate.internal.bulk;

import io.tidegate.Peer;
import io.tidegate.PullPolicy;
import io.tidegate.TidegateException;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.task.FailureLog;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The program's own pull policies, as one. Thread-safe. */
final class Policies {
    private static final Logger LOG = LoggerFactory.getLogger(PullPolicy.class);

    /** A policy that throws has not said yes, and is asked again after this. */
    private static final long RETRY_NANOS = 100_000_000;

    private final List<PullPolicy> all = new CopyOnWriteArrayList<>();
    private final FailureLog log = new FailureLog(LOG);

    void add(PullPolicy policy) {
        all.add(policy);
    }

    void remove(PullPolicy policy) {
        all.remove(policy);
    }

    boolean isEmpty() {
        return all.isEmpty();
    }

    /** Returns the longest wait that any of them asks for. */
    long nanosToWait(Peer publisher, String stream, long bytes) {
        long nanos = 0;
        for (PullPolicy policy : all) {
            try {
                nanos = Math.max(nanos, Deadline.nanos(policy.delay(publisher, stream, bytes)));
            } catch (RuntimeException e) {
                log.warn(new TidegateException("a pull policy threw " + e + ", so stream " + stream + " waits", e));
                nanos = Math.max(nanos, RETRY_NANOS);
            }
        }
        return nanos;
    }
}
