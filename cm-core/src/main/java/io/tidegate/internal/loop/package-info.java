/**
 * The event loop with its timers, and the ways in which other threads hand work to it and wait for it. Uses only
 * the API's exceptions.
 */
@NullMarked
package io.tidegate.internal.loop;

import org.jspecify.annotations.NullMarked;
