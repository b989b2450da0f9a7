/**
 * Moves exposed bytes in frames, for a lane that cannot read them where they lie. It uses only the provider interface
 * and the core's SPI.
 */
@NullMarked
package io.tidegate.fabric.fetch;

import org.jspecify.annotations.NullMarked;
