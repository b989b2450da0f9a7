/**
 * Parses, checks and evaluates {@code where} expressions, starting at {@link io.tidegate.internal.filter.Filter}. It
 * uses attribute lists, the value types of {@code io.tidegate} and the codec's access to records.
 */
@NullMarked
package io.tidegate.internal.filter;

import org.jspecify.annotations.NullMarked;
