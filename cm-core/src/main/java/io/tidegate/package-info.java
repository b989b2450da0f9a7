/**
 * Typed events between processes. Start at {@link io.tidegate.ConnectionManager}.
 *
 * <p>Apart from the handlers, the interfaces here are implemented by Tidegate alone, and may gain methods.
 */
@NullMarked
package io.tidegate;

import org.jspecify.annotations.NullMarked;
