/** {@code tidegate run}, which starts a workflow's processes and sees them to their end. Uses {@code base}, {@code stones} and {@code workflow}. */
@NullMarked
package io.tidegate.cli.run;

import org.jspecify.annotations.NullMarked;
