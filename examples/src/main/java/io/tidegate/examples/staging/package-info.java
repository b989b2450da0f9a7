/** Simulations hand large blocks to a stager, which pulls them only inside its windows. */
@NullMarked
package io.tidegate.examples.staging;

import org.jspecify.annotations.NullMarked;
