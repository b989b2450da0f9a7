/**
 * The memory behind blocks: reservations against a cap, pooled slabs, and leases on them. It uses the public API's
 * types and the SPI, and nothing else of the core.
 */
@NullMarked
package io.tidegate.internal.memory;

import org.jspecify.annotations.NullMarked;
