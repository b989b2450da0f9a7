/** Keeps an event beyond the call that lent it. Uses the API and the codec. */
@NullMarked
package io.tidegate.internal.snapshot;

import org.jspecify.annotations.NullMarked;
