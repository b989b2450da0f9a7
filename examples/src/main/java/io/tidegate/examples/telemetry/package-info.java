/** One service feeds subscribers with different needs, and restarts with a wider record while they run. */
@NullMarked
package io.tidegate.examples.telemetry;

import org.jspecify.annotations.NullMarked;
