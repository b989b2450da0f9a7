/**
 * {@code stage send} and {@code stage receive}. {@code Sender} and {@code Intake} are the two ends of one transfer, and
 * {@code Wire} is what passes between them. Uses {@code base} and {@code nativecalls}.
 */
@NullMarked
package io.tidegate.cli.stage;

import org.jspecify.annotations.NullMarked;
