/** Reads the trace that a receiver wrote, and draws it. Uses {@code base}. */
@NullMarked
package io.tidegate.cli.trace;

import org.jspecify.annotations.NullMarked;
