/**
 * The publishing side. An event goes from a Publisher, through its Packer, to the Feed of each subscriber, and out on
 * that feed's OutChannel. Uses connections, codecs, memory and the loop.
 */
@NullMarked
package io.tidegate.internal.publish;

import org.jspecify.annotations.NullMarked;
