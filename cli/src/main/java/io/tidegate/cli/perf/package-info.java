/** {@code perf}: one end measures, and the other echoes and checks. Uses {@code base} and {@code child}. */
@NullMarked
package io.tidegate.cli.perf;

import org.jspecify.annotations.NullMarked;
