/** Calls the user's code with news, away from the loop. Uses the API and the manager's helper threads. */
@NullMarked
package io.tidegate.internal.notice;

import org.jspecify.annotations.NullMarked;
