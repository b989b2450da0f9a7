/** Tidegate as a contender, through its public API and its command alone. */
@NullMarked
package io.tidegate.benchmarks.product;

import org.jspecify.annotations.NullMarked;
