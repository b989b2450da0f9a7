/** Immutable typed attribute lists, and their text, JSON and binary forms. Uses only Jackson. */
@NullMarked
package io.tidegate.attr;

import org.jspecify.annotations.NullMarked;
