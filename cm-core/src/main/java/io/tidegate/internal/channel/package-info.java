/**
 * The protocol between publications and subscriptions, as state machines that take frames and a clock. They own no
 * thread, never wait, and run none of the program's code. Uses the log, the wire, the settings and the codecs.
 */
@NullMarked
package io.tidegate.internal.channel;

import org.jspecify.annotations.NullMarked;
