/** {@code pub} and {@code sub}. Uses {@code base} and {@code text}. */
@NullMarked
package io.tidegate.cli.stream;

import org.jspecify.annotations.NullMarked;
