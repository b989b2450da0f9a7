package io.tidegate.internal.relay;

import io.tidegate.ClosedException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An at-least-once event's receipt, shared by all that holds the event or something that came of it. It is finished when
 * the last holder releases it. Its maker is the first holder. Thread-safe.
 */
public abstract class SharedReceipt {
    /** Goes with an event that nobody would send again. */
    public static final SharedReceipt NONE = new SharedReceipt() {
        @Override
        public boolean mayBeRetried() {
            return false;
        }

        @Override
        void finished(@Nullable RuntimeException failure, boolean abandoned) {
            throw new AssertionError("it has no holders to release it");
        }
    };

    private int holders = 1;
    private @Nullable RuntimeException failure;
    private boolean abandoned;

    /** Returns whether a publisher waits for it. */
    @SuppressWarnings("ReferenceEquality")
    public final boolean isAwaited() {
        return this != NONE;
    }

    /** Returns whether the event would be passed on again if it failed now. */
    public abstract boolean mayBeRetried();

    /** Returns whether the event may have been passed on before, by this process or another. */
    public boolean isRepeat() {
        return false;
    }

    /** Adds a holder. Only one that is a holder may. */
    public final SharedReceipt retain() {
        if (isAwaited()) {
            synchronized (this) {
                holders++;
            }
        }
        return this;
    }

    public final void release() {
        if (!isAwaited()) {
            return;
        }
        synchronized (this) {
            if (--holders > 0) {
                return;
            }
        }
        finished(failure, abandoned);
    }

    /** Marks the event as failed. Closing is no fault of the event's, so that abandons it. */
    public final void fail(RuntimeException cause) {
        mark(cause, cause instanceof ClosedException);
    }

    /** Marks the event as one that has nowhere to go, so that it and all after it stay with their publisher. */
    public final void abandon(RuntimeException cause) {
        mark(cause, true);
    }

    abstract void finished(@Nullable RuntimeException failure, boolean abandoned);

    final void mark(RuntimeException cause, boolean abandons) {
        if (isAwaited()) {
            synchronized (this) {
                failure = failure == null || (abandons && !abandoned) ? cause : failure;
                abandoned |= abandons;
            }
        }
    }

    /** The receipt of what is made from several events, each of which shares its outcome. */
    public static final class Combined extends SharedReceipt {
        private final List<SharedReceipt> parts = new ArrayList<>();

        /** For its maker, until that releases it. */
        public synchronized void add(SharedReceipt part) {
            parts.add(part.retain());
        }

        @Override
        public synchronized boolean isRepeat() {
            return parts.stream().anyMatch(SharedReceipt::isRepeat);
        }

        @Override
        public synchronized boolean mayBeRetried() {
            return !parts.isEmpty() && parts.stream().allMatch(SharedReceipt::mayBeRetried);
        }

        @Override
        void finished(@Nullable RuntimeException failure, boolean abandoned) {
            for (SharedReceipt part : parts) {
                if (failure != null) {
                    part.mark(failure, abandoned);
                }
                part.release();
            }
        }
    }
}
