/** TLS 1.3 as a wire around another wire, through the JDK's {@code SSLEngine}. It uses only the SPI. */
@NullMarked
package io.tidegate.socket.tls;

import org.jspecify.annotations.NullMarked;
