/** A log on disk: its files, their writing, recovery and reading. It may use log, format and settings. */
@NullMarked
package io.tidegate.internal.store;

import org.jspecify.annotations.NullMarked;
