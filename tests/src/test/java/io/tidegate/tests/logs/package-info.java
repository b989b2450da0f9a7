/** Streams with logs: crashes, damage, limits and replay. */
@NullMarked
package io.tidegate.tests.logs;

import org.jspecify.annotations.NullMarked;
