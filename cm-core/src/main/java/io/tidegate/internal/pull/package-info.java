/**
 * The receiver's side of the pull schedule: it hands chunks to the transports, and traces them. Uses the scheduler,
 * the loop and connections.
 */
@NullMarked
package io.tidegate.internal.pull;

import org.jspecify.annotations.NullMarked;
