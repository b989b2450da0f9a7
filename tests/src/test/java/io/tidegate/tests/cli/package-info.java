/** The packaged command, run through its launcher as real processes. */
package io.tidegate.tests.cli;
