package io.tidegate.internal.memory;

import io.tidegate.Pull;
import io.tidegate.Ranges;

/** Where the bytes of a block are that was left at its publisher. Thread-safe. */
public interface Origin {
    /** Starts to fetch ranges that fit the block, and are not empty. It closes the lease once it has ended. */
    Pull pull(Ranges ranges, PooledBlock lease);
}
