/**
 * A ring of frames in shared memory, with one writer and one reader, and the protocol by which either may sleep. It
 * trusts nothing that the other end writes, and knows nothing of files or threads.
 */
@NullMarked
package io.tidegate.fabric.ring;

import org.jspecify.annotations.NullMarked;
