/** The process that runs the stones of a workflow's file. Uses {@code base}. */
@NullMarked
package io.tidegate.cli.stones;

import org.jspecify.annotations.NullMarked;
