/**
 * What every transport must do, checked through the public API alone.
 *
 * <p>Each {@code *Checks} interface holds one topic's tests. {@code Conformance} gathers them, and has one subclass per
 * {@code Route}; a new transport joins with one constant and one subclass. The other {@code *Test} classes check what
 * involves several routes, or only one.
 */
package io.tidegate.tests.conformance;
