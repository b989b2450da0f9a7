/**
 * Steps of arrays. Each {@link io.tidegate.arrays.ArrayWriter} puts its boxes of each variable, and each {@link
 * io.tidegate.arrays.ArrayReader} pulls the boxes that it wants from the writers that have them. It uses the public API alone.
 */
@NullMarked
package io.tidegate.arrays;

import org.jspecify.annotations.NullMarked;
