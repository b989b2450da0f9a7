/**
 * What libfabric does with nothing on top. A mode is a provider, {@code tcp} or {@code shm}, and the library is the one
 * that Tidegate would load. The bare reads call it through the transport's own bindings, and so need the class path.
 */
@NullMarked
package io.tidegate.benchmarks.fabric;

import org.jspecify.annotations.NullMarked;
