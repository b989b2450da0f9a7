/** Time steps from a C program that uses EVPath, filtered and republished as a stream. */
@NullMarked
package io.tidegate.examples.evpath;

import org.jspecify.annotations.NullMarked;
