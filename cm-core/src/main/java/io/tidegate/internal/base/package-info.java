/**
 * The little that the API itself may use: how it finds the engine, and helpers for text and values that need none of
 * its types. Uses attribute lists.
 */
@NullMarked
package io.tidegate.internal.base;

import org.jspecify.annotations.NullMarked;
