/**
 * What a plugin implements, in three roles: a {@link io.tidegate.spi.Connector} opens connections, a {@link
 * io.tidegate.spi.Transport} carries events, and a {@link io.tidegate.spi.MemorySupplier} supplies the memory behind
 * blocks. A transport moves frames and byte ranges. Ordering, credit, the protocol of large events, memory reservations
 * and the pull schedule belong to the core.
 *
 * <p>"The loop" is a manager's network loop. One thread at a time runs it, not always the same one, and each sees what
 * the one before it wrote. Nothing that it calls may block. The interfaces that plugins implement grow by default
 * methods. The core closes every acceptor and wire that a plugin gives it. This package uses only attribute lists.
 */
@NullMarked
package io.tidegate.spi;

import org.jspecify.annotations.NullMarked;
