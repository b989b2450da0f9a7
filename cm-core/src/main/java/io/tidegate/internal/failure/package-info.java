/** Logging and rethrowing failures. It uses only the API's exceptions. */
@NullMarked
package io.tidegate.internal.failure;

import org.jspecify.annotations.NullMarked;
