/** The command's calls of the C library. Uses nothing of the command. */
@NullMarked
package io.tidegate.cli.nativecalls;

import org.jspecify.annotations.NullMarked;
