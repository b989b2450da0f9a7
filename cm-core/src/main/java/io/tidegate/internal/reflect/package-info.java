/**
 * The Java types of events, with type arguments and conversions resolved, as formats, codecs and filters all need
 * them. It uses only {@code io.tidegate.mapping}.
 */
@NullMarked
package io.tidegate.internal.reflect;

import org.jspecify.annotations.NullMarked;
