/** A source and a sink for Apache Flink, and a Flink type for events. It uses only the public API. */
@NullMarked
package io.tidegate.flink;

import org.jspecify.annotations.NullMarked;
