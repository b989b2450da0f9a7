/** How the API finds the engine, which depends on it. It uses only attribute lists. */
@NullMarked
package io.tidegate.internal.boot;

import org.jspecify.annotations.NullMarked;
