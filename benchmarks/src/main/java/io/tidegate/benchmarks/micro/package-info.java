/** JMH benchmarks of the codec and the filter. They reach into internal packages, as neither has an API of its own. */
@NullMarked
package io.tidegate.benchmarks.micro;

import org.jspecify.annotations.NullMarked;
