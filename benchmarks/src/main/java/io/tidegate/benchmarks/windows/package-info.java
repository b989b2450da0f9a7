/**
 * Measures what staging does to a foreground exchange on a shaped link, with and without a schedule. It uses the public
 * API alone, and runs in the network namespaces that {@code scripts/measure-windows} makes.
 */
@NullMarked
package io.tidegate.benchmarks.windows;

import org.jspecify.annotations.NullMarked;
