/** What a workflow's file says, and whether that holds together. It starts nothing. Uses {@code base}. */
@NullMarked
package io.tidegate.cli.workflow;

import org.jspecify.annotations.NullMarked;
