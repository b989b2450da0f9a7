/** {@code evpath receive} and {@code evpath send}. Uses {@code base} and {@code text}. */
@NullMarked
package io.tidegate.cli.evpath;

import org.jspecify.annotations.NullMarked;
