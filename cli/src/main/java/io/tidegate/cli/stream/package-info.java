/** {@code pub} and {@code sub}, and the text formats that they read and write. Uses {@code base}. */
@NullMarked
package io.tidegate.cli.stream;

import org.jspecify.annotations.NullMarked;
