/**
 * What Tidegate is measured against: other libraries, a bare socket and a bare copy. They use the trial package, and
 * nothing of Tidegate.
 */
@NullMarked
package io.tidegate.benchmarks.peers;

import org.jspecify.annotations.NullMarked;
