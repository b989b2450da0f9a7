/** Request and reply, as ordinary streams. It reaches peers through the API alone, and uses tasks and snapshots. */
@NullMarked
package io.tidegate.internal.rpc;

import org.jspecify.annotations.NullMarked;
