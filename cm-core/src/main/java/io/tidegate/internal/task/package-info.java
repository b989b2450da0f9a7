/** Runs notices, timed tasks and blocking work away from the loop, and logs failures. Uses the API and the loop. */
@NullMarked
package io.tidegate.internal.task;

import org.jspecify.annotations.NullMarked;
