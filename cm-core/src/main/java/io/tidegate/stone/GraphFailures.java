package io.tidegate.stone;

import io.tidegate.PeerLostException;
import io.tidegate.TidegateException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The failures that a graph has yet to throw. The wiring's lock guards it. */
final class GraphFailures {
    private static final Logger LOG = LoggerFactory.getLogger(Graph.class);
    private static final int KEPT = 16;
    private static final int LOSSES_KEPT = 1024;

    private final ArrayDeque<RuntimeException> kept = new ArrayDeque<>();
    private long uncounted;
    private @Nullable RuntimeException last;

    /** A loss has more room, so that a flood of other failures cannot hide it. */
    void add(RuntimeException failure) {
        if (failure.equals(last)) {
            return; // a bridge and a source may both tell of one loss
        }
        last = failure;
        if (kept.size() < (failure instanceof PeerLostException ? LOSSES_KEPT : KEPT)) {
            kept.add(failure);
        } else {
            uncounted++;
        }
    }

    /** As {@link #add}, for a failure that no subscription has logged. */
    void addAndLog(RuntimeException failure) {
        if (kept.size() < KEPT) {
            LOG.warn("{}", failure.getMessage());
        }
        add(failure);
    }

    @Nullable
    RuntimeException take() {
        if (kept.isEmpty() && uncounted > 0) {
            kept.add(new TidegateException(uncounted + " further failures in the graph were not kept"));
            uncounted = 0;
        }
        return kept.poll();
    }

    /** {@return the first failure, which carries a bounded number of the later ones} */
    static RuntimeException join(@Nullable RuntimeException first, RuntimeException next) {
        if (first == null) {
            return next;
        }
        if (!first.equals(next) && first.getSuppressed().length < KEPT) {
            first.addSuppressed(next);
        }
        return first;
    }

    static void throwAny(@Nullable RuntimeException failure) {
        if (failure != null) {
            throw failure;
        }
    }
}
