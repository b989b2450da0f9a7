package io.tidegate.internal.format;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads values of one type. Immutable and shared, and made of records for the same reason as {@link ValueWriter}. */
interface ValueReader {
    @Nullable
    Object read(ByteSource source, ByteBuffer in);
}
