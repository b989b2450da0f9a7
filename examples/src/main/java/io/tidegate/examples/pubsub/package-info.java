/** Typed events from one process to another. Either may start first. */
@NullMarked
package io.tidegate.examples.pubsub;

import org.jspecify.annotations.NullMarked;
