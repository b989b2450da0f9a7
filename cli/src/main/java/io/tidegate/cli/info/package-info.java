/** Commands that look at a host or a peer and change nothing. Uses {@code base}. */
@NullMarked
package io.tidegate.cli.info;

import org.jspecify.annotations.NullMarked;
