/**
 * Annotations that say how a record's components meet the fields of a format: defaults, other names, fallbacks and
 * conversions. It uses no other package.
 */
@NullMarked
package io.tidegate.mapping;

import org.jspecify.annotations.NullMarked;
