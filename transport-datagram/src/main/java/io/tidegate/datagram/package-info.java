/** The {@code udp} transport: sockets, keys and frames, around the state machines of {@code protocol}. It uses only the SPI. */
@NullMarked
package io.tidegate.datagram;

import org.jspecify.annotations.NullMarked;
