/**
 * What the fabric protocol needs from a provider: frames in order, and one-sided reads. A {@link
 * io.tidegate.fabric.provider.Provider} serves one manager, and has a {@link io.tidegate.fabric.provider.Lane} to each
 * peer. This package uses only the core's SPI, whose words it shares: "the loop" is the manager's network loop.
 */
@NullMarked
package io.tidegate.fabric.provider;

import org.jspecify.annotations.NullMarked;
