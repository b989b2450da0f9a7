/** {@code tidegate stat}, which shows what a live process is doing. Uses {@code base}. */
@NullMarked
package io.tidegate.cli.stat;

import org.jspecify.annotations.NullMarked;
