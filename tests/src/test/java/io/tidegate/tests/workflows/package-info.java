/** {@code tidegate run}, here and under real launchers. */
@NullMarked
package io.tidegate.tests.workflows;

import org.jspecify.annotations.NullMarked;
