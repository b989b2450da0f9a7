/**
 * The log in which encoded events live, at both ends of a channel: its records, its segments, and positions in it. It
 * knows no peer and no thread. Uses attribute lists, the codecs' buffers and a lock.
 */
@NullMarked
package io.tidegate.internal.log;

import org.jspecify.annotations.NullMarked;
