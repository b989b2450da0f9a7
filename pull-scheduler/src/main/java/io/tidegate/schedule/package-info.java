/**
 * Decides which chunk may be pulled now, and when to ask again. Uses only attribute lists: no I/O, no threads and no
 * clock of its own.
 *
 * <p>Three questions are kept apart: when pulls may run ({@code Windows}), whose turn it is ({@code LaneQueue}), and how much
 * may start ({@code WindowFit}).
 */
@NullMarked
package io.tidegate.schedule;

import org.jspecify.annotations.NullMarked;
