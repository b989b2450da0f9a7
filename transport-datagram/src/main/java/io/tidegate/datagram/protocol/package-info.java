/**
 * A reliable stream of bytes over datagrams, as docs/internals/wire-datagram.md gives it. These classes take packets
 * and the time, and have no socket, thread or clock. They use only the JDK.
 */
@NullMarked
package io.tidegate.datagram.protocol;

import org.jspecify.annotations.NullMarked;
