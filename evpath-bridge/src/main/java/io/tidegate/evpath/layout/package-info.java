/** C structs: what they hold, where, and how that is described on the wire, in JSON or by a Java record. */
@NullMarked
package io.tidegate.evpath.layout;

import org.jspecify.annotations.NullMarked;
