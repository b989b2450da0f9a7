/**
 * The publisher's end of the protocol. A PublishedStream has one log. Each subscriber or group has a Place, whose
 * SendCursor follows the log and hands runs of it to an OutChannel.
 */
@NullMarked
package io.tidegate.internal.channel.send;

import org.jspecify.annotations.NullMarked;
