/** Calls the user's code with news, away from the loop. Uses the API and the loop's thread class. */
@NullMarked
package io.tidegate.internal.notice;

import org.jspecify.annotations.NullMarked;
