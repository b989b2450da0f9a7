package io.tidegate.internal.format;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Writes values of one type. Writers are immutable and shared. Those with parts are records, as the JIT trusts a
 * record's fields to be constant, and so inlines a whole tree of writers into the compiled codec that holds it.
 */
interface ValueWriter {
    void write(ByteSink sink, ByteBuffer out, @Nullable Object value);
}
