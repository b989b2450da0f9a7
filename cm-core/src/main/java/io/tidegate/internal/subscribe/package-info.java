/**
 * The subscribing side. The loop puts an event in its InChannel; the subscription's Inbox wakes a consumer; its Reader
 * decodes the event; the Subscriber hands it over. Uses connections, codecs, memory, pulls and the loop.
 */
@NullMarked
package io.tidegate.internal.subscribe;

import org.jspecify.annotations.NullMarked;
