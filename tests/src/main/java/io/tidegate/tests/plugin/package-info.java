/**
 * The transport {@code pipe}: an example for plugin authors, which the conformance suite runs like the built-in ones.
 * It is written to be read, not to be fast, and uses the exported SPI alone.
 *
 * <p>Read it in this order: {@code PipeTransport} names it, {@code PipeCarrier} joins it to a manager's loop, {@code
 * PipeSetup} opens a Unix socket between the two ends, {@code PipeLink} carries frames on that, and {@code PipeExports} and
 * {@code PipeFetches} are the two sides of a large event.
 */
@NullMarked
package io.tidegate.tests.plugin;

import org.jspecify.annotations.NullMarked;
