/** Turns the image of a C struct into an event, and back, by its layout. No sockets and no threads. */
@NullMarked
package io.tidegate.evpath.record;

import org.jspecify.annotations.NullMarked;
