/** Managers on fabrics that fail or run short, with a strict stand-in for the hardware. */
package io.tidegate.tests.fabric;
