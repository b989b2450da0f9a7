/**
 * Tidegate beside its peers and the machine's limits: the rows of docs/reference/performance.md, the processes that
 * measure them, and the reports. It knows contenders only through the package {@code trial}.
 */
@NullMarked
package io.tidegate.benchmarks.speed;

import org.jspecify.annotations.NullMarked;
