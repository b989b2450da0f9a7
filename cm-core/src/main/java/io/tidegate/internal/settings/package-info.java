/** The core's settings: their keys, checks and precedence. Uses the keys that other packages declare. */
@NullMarked
package io.tidegate.internal.settings;

import org.jspecify.annotations.NullMarked;
