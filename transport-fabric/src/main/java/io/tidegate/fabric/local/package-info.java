/**
 * The provider {@code local}, for peers on one host: a shared ring in each direction, and three ways to read a peer's
 * memory. It loads native code only for the second of them, and works without.
 */
@NullMarked
package io.tidegate.fabric.local;

import org.jspecify.annotations.NullMarked;
