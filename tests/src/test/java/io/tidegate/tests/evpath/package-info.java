/** The EVPath bridge, against the real C library and against bytes that were recorded from it. */
package io.tidegate.tests.evpath;
