/**
 * Sockets in plain NIO: the connector that opens every connection, and the transport that carries events on the same
 * socket. It uses only the SPI.
 */
@NullMarked
package io.tidegate.socket;

import org.jspecify.annotations.NullMarked;
