/**
 * The transport {@code fabric}: it chooses a provider for each connection, and runs the protocol over it. It may use
 * every package below it; none of those uses this one.
 */
@NullMarked
package io.tidegate.fabric;

import org.jspecify.annotations.NullMarked;
