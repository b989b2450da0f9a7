package io.tidegate.spi;

import java.io.IOException;

/** One channel's part in a publication's events, from {@link Link#share}. */
public interface SharedRuns {
    /**
     * As {@link Link#commit}, and on the same threads, for a frame that ends with a run of the publication's bytes.
     *
     * @param position where the run lies among those bytes, which are the same there for every channel
     * @param length the run's bytes
     */
    void commit(long header, long position, int length) throws IOException;

    /** The channel has ended. The loop calls it once, perhaps after the link has closed. */
    void close();
}
