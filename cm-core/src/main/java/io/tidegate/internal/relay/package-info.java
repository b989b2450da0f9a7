/**
 * What stones and Flow share in order to pass a stream on: its gaps go downstream, and its acknowledgements come back.
 * Uses the API and helper threads.
 */
@NullMarked
package io.tidegate.internal.relay;

import org.jspecify.annotations.NullMarked;
