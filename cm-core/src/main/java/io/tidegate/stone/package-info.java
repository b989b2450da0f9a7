/**
 * Stones: operators inside a process, wired between subscriptions and publications. Start at {@link
 * io.tidegate.stone.Graph}. This package uses only the public API, and nothing else in the module uses it.
 *
 * <p>Later versions may add kinds of stone to the sealed types.
 */
@NullMarked
package io.tidegate.stone;

import org.jspecify.annotations.NullMarked;
