/** {@code completion}: the script with which a shell completes the command line. Uses {@code base}. */
@NullMarked
package io.tidegate.cli.completion;

import org.jspecify.annotations.NullMarked;
