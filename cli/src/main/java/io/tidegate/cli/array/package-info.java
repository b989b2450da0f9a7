/** {@code tidegate array}: from numpy's files into a stream of steps, and from such a stream into Zarr. */
@NullMarked
package io.tidegate.cli.array;

import org.jspecify.annotations.NullMarked;
