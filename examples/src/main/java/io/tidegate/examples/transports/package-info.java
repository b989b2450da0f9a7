/** Requiring or preferring a transport, and seeing what was chosen and why. */
@NullMarked
package io.tidegate.examples.transports;

import org.jspecify.annotations.NullMarked;
