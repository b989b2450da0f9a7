/**
 * Turns events into bytes and back, starting at {@link io.tidegate.internal.format.Codecs}. Records get compiled
 * codecs, and dynamic events are walked by their format. It also derives formats from classes, and reads and writes
 * JSON. It uses the value types of {@code io.tidegate}, {@code base} and {@code reflect}. Every buffer is
 * little-endian, and is accessed by absolute index alone.
 */
@NullMarked
package io.tidegate.internal.format;

import org.jspecify.annotations.NullMarked;
