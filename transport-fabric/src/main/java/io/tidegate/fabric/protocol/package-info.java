/**
 * The fabric protocol, written once for all providers: requests, pulls and responses. It uses the core's SPI, the
 * provider interface and the Disruptor.
 */
@NullMarked
package io.tidegate.fabric.protocol;

import org.jspecify.annotations.NullMarked;
