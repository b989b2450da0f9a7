/**
 * The subscribing side. The loop puts an event in its InChannel; the Subscriber wakes a consumer, whose Reader takes
 * the channels in the Inbox's order and decodes the event. Uses connections, codecs, memory, pulls and the loop.
 */
@NullMarked
package io.tidegate.internal.subscribe;

import org.jspecify.annotations.NullMarked;
