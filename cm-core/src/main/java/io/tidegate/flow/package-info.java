/** Adapters between streams and {@link java.util.concurrent.Flow}. Uses the API, snapshots, shared receipts and helper threads. */
@NullMarked
package io.tidegate.flow;

import org.jspecify.annotations.NullMarked;
