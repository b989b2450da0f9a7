/**
 * Typed events between processes. Start at {@link io.tidegate.ConnectionManager}.
 *
 * <p>Programs implement {@code Handler}, {@code Action}, {@code Responder} and {@code PullPolicy}. Only Tidegate
 * implements the other interfaces here, and it may add methods to them.
 */
@NullMarked
package io.tidegate;

import org.jspecify.annotations.NullMarked;
