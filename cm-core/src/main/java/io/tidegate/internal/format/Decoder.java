package io.tidegate.internal.format;

import io.tidegate.Block;
import java.nio.ByteBuffer;
import java.util.List;

/** Reads events of one format as one class. For one thread at a time, and still usable after a failure. */
public interface Decoder<T> {
    /**
     * Reads the event that fills {@code at} to {@code end}. Nothing in the result refers to the buffer.
     *
     * @throws MalformedException if the bytes are not an event of the format
     * @throws io.tidegate.FormatException if they are, but this event's values do not suit the class
     */
    T decode(ByteBuffer in, int at, int end, List<Block> blocks);
}
