/**
 * Publications and subscriptions as the program sees them: encoding, decoding, delivery and the waits. This is the only
 * place where the program's code runs. Uses the channels, the log, the codecs and the loop.
 */
@NullMarked
package io.tidegate.internal.client;

import org.jspecify.annotations.NullMarked;
