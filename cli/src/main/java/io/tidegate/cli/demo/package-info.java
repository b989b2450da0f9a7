/** {@code demo}: a receiver in this process, and the producers that it starts. Uses {@code base}, {@code child} and {@code trace}. */
@NullMarked
package io.tidegate.cli.demo;

import org.jspecify.annotations.NullMarked;
