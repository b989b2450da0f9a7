/** Bad input: targets for Jazzer, which the ordinary suite only replays, and tests of the limits that peers meet. */
package io.tidegate.tests.fuzz;
