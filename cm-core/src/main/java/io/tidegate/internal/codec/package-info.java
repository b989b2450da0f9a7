/**
 * Turns events into bytes and back, starting at {@link io.tidegate.internal.codec.Codecs}. Records get compiled
 * codecs, and dynamic events are walked by their format. It uses the value types of {@code io.tidegate} and nothing
 * else. Every buffer is little-endian, and is accessed by absolute index alone.
 */
@NullMarked
package io.tidegate.internal.codec;

import org.jspecify.annotations.NullMarked;
