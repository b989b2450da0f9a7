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

        /** Returns whether the memory is promised for as long as the peer wants it, so that it may be borrowed. */
        default boolean mayBeBorrowed() {
            return false;
        }

        /** The peer has the body, and goes on reading it where it lies until the offer is finished. */
        default void borrowed() {}
    }

    /** Takes the offer back, unless it is over. It is still finished only once the peer has let go. */
    void withdraw();
}
