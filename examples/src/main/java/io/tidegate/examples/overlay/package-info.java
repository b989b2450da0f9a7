/** Stones in three processes, which filter readings, aggregate them and fan the results out. Any may start first. */
@NullMarked
package io.tidegate.examples.overlay;

import org.jspecify.annotations.NullMarked;
