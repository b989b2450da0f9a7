package io.tidegate.internal.wire;

/** A body that is on offer. It belongs to the loop. */
public interface OutgoingBody {
    /** Whoever keeps the body's memory unchanged. */
    interface Owner {
        /**
         * The offer is over. Called once, by the loop; if the connection ends, before its channels hear of that.
         *
         * @param reusable false if the peer never let go, so that a read may still touch the memory
         */
        void finished(boolean reusable);
    }

    /** Takes the offer back, unless it is over. It is still finished only once the peer has let go. */
    void withdraw();
}
