/** Micrometer meters for a manager. It uses only the public API. */
@NullMarked
package io.tidegate.micrometer;

import org.jspecify.annotations.NullMarked;
