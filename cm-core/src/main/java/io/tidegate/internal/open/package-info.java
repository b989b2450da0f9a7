/**
 * Opens connections: listens, dials, proves the key and negotiates a transport. Start at {@link
 * io.tidegate.internal.open.Opener}. It uses the API and the SPI, and knows nothing of the network loop or of any
 * particular transport.
 */
@NullMarked
package io.tidegate.internal.open;

import org.jspecify.annotations.NullMarked;
