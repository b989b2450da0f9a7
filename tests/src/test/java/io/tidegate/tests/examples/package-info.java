/** The example programs, run as separate JVMs. */
package io.tidegate.tests.examples;
