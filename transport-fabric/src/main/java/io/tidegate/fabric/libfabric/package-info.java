/**
 * The libfabric providers: lanes over RDM endpoints. {@link io.tidegate.fabric.libfabric.OfiProviders} is the way in. This
 * package uses the provider interface, {@code fetch} and the core's SPI, and reaches native code only through {@code ffi}.
 */
@NullMarked
package io.tidegate.fabric.libfabric;

import org.jspecify.annotations.NullMarked;
