/** The {@code tidegate} command. Each family of commands has a package below this one, and uses only the public API. */
@NullMarked
package io.tidegate.cli;

import org.jspecify.annotations.NullMarked;
