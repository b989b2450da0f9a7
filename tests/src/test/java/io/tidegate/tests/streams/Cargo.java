package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Shape.KIB;

/** What a {@link Source}'s events carry. */
enum Cargo {
    /** A few bytes, inline. */
    SMALL,
    /** An array that must be pulled. */
    ARRAY,
    /** A block that must be pulled. */
    BLOCK;

    /** Makes modest events large, so that a test moves many of them quickly. */
    static final String LOW_LIMIT = "piggyback-limit=4KiB";

    static final int SMALL_BYTES = 100;
    static final int LARGE_BYTES = 32 * KIB;
}
