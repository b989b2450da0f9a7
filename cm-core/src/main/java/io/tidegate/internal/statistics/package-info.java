/**
 * A manager's statistics as values, and their forms: frames, JSON and JMX. The engine's parts fill in the figures, so
 * this uses none of them but {@code connection}, {@code loop} and {@code wire}.
 */
@NullMarked
package io.tidegate.internal.statistics;

import org.jspecify.annotations.NullMarked;
