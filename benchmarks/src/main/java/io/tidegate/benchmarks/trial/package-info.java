/**
 * One trial: a near process drives a kind of work through a contender, and a far process checks what arrives. The
 * measuring loops stand here once, so that every contender is timed by the same code.
 */
@NullMarked
package io.tidegate.benchmarks.trial;

import org.jspecify.annotations.NullMarked;
