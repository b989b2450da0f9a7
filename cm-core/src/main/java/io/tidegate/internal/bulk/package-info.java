/**
 * The one protocol for large events: offering, reserving memory, pulling under the schedule, responding, cancelling and
 * holding. Transports only move the byte ranges that it hands out. Uses memory, the scheduler, wire, the loop and the SPI.
 */
@NullMarked
package io.tidegate.internal.bulk;

import org.jspecify.annotations.NullMarked;
