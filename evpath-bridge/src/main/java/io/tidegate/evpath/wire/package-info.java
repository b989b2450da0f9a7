/** EVPath's bytes around a record: attribute lists, contact strings and frames. No sockets and no threads. */
@NullMarked
package io.tidegate.evpath.wire;

import org.jspecify.annotations.NullMarked;
