/** Events as text: reading JSON Lines, JSON arrays and CSV, and writing JSON Lines and CSV. Uses {@code base}. */
@NullMarked
package io.tidegate.cli.text;

import org.jspecify.annotations.NullMarked;
