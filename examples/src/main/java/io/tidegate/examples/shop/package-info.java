/** Five services on two streams with logs, which may start in any order and be killed at any time. */
@NullMarked
package io.tidegate.examples.shop;

import org.jspecify.annotations.NullMarked;
