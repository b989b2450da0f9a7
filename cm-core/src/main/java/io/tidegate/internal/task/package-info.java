/** Runs delayed, periodic and blocking work away from the loop. Uses the API and the loop's thread class. */
@NullMarked
package io.tidegate.internal.task;

import org.jspecify.annotations.NullMarked;
