/**
 * What streams promise beyond plain delivery: filters, overflow, recovery, groups, discovery and scale, checked through
 * the public API alone.
 *
 * <p>Each {@code *Checks} interface holds one topic's tests, and {@code Streams} runs them all on one route.
 */
package io.tidegate.tests.streams;
