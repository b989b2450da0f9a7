/** The core's frames: their types, their layouts and a queue of them. Uses the API, the SPI and attribute lists. */
@NullMarked
package io.tidegate.internal.wire;

import org.jspecify.annotations.NullMarked;
