/** Steps of arrays, between real managers. */
@NullMarked
package io.tidegate.tests.arrays;

import org.jspecify.annotations.NullMarked;
