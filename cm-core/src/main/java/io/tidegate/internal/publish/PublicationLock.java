package io.tidegate.internal.publish;

import io.tidegate.internal.loop.SpinLock;
import org.jspecify.annotations.Nullable;

/**
 * Guards a publication's state. Not reentrant.
 *
 * <p>An event that goes straight into a link needs that connection's write lock too, and a second atomic instruction
 * is a good part of its cost. So this lock can be <i>lent</i> to a channel: until somebody takes it again, whoever
 * holds that channel's write lock holds this one as well.
 */
final class PublicationLock {
    private final SpinLock lock = new SpinLock();
    private @Nullable OutChannel borrower;

    void lock() {
        lock.lock();
        OutChannel lentTo = borrower;
        if (lentTo != null) {
            borrower = null;
            lentTo.session.outlet().awaitWriter(); // later writers see that the loan is over
        }
    }

    void unlock() {
        lock.unlock();
    }

    /** The caller holds both locks, and touches no guarded state once it has let go of the write lock. */
    void lendTo(OutChannel channel) {
        borrower = channel;
    }

    /** Returns the channel that has the lock on loan. That is only a guess, except under the channel's write lock. */
    @Nullable
    OutChannel borrower() {
        return borrower;
    }
}
