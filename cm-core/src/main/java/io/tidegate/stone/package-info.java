/**
 * Stones: operators inside a process, wired between subscriptions and publications. Start at {@link
 * io.tidegate.stone.Graph}. Nothing else in the module uses this package.
 *
 * <p>Later versions may add kinds of stone to the sealed types.
 */
@NullMarked
package io.tidegate.stone;

import org.jspecify.annotations.NullMarked;
