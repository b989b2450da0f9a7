/**
 * The subscriber's end of the protocol. The loop appends each InChannel's runs to a log, and the subscription's consumer
 * follows that with a ReceiveCursor. A SubscribeRequest dials, and dials again; a ResumePosition says what a break cost.
 */
@NullMarked
package io.tidegate.internal.channel.receive;

import org.jspecify.annotations.NullMarked;
