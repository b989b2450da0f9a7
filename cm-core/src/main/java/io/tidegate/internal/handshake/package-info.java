/**
 * Opens connections: listens, dials, proves the key and negotiates a transport. Start at {@link
 * io.tidegate.internal.handshake.Opener}. It uses the API, the SPI and a loop of its own, and knows nothing of
 * channels or of any particular transport.
 */
@NullMarked
package io.tidegate.internal.handshake;

import org.jspecify.annotations.NullMarked;
