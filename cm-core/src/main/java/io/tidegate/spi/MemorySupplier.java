package io.tidegate.spi;

import io.tidegate.attr.AttrList;
import java.io.IOException;

/** Supplies the memory behind blocks. Called from any thread but the loop. */
public interface MemorySupplier extends Plugin {
    /** Takes the manager's settings, before anything is allocated. */
    default void configure(AttrList settings) {}

    /** {@return whether to ask this supplier for such memory; see {@link #allocate}} */
    default boolean supplies(boolean outgoing) {
        return true;
    }

    /**
     * Maps a slab of exactly this size, at most 1 GiB, whose pages can be touched without a fault that kills. It must
     * hold zeros, as a new file or a new direct buffer does.
     *
     * @param outgoing true for a block that the program fills, false for the target of pulls
     * @throws IOException if there is no room: the reason is reported, and the next supplier is asked
     */
    Slab allocate(int bytes, boolean outgoing) throws IOException;
}
