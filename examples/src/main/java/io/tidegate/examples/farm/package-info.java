/** A group of workers shares a stream of large frames, and takes over those of a worker that dies. */
@NullMarked
package io.tidegate.examples.farm;

import org.jspecify.annotations.NullMarked;
