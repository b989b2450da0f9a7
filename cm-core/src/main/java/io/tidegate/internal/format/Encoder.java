package io.tidegate.internal.format;

import io.tidegate.Block;
import io.tidegate.Format;
import java.nio.ByteBuffer;
import java.util.List;

/** Writes events of one class, with no garbage. For one thread at a time. */
public interface Encoder<T> {
    /** Returns the format that a decoder needs for this event's bytes. Any thread may call this. */
    Format formatOf(T event);

    /**
     * Writes the event from index {@code at}, and never at or past {@code limit}. Each block is appended to {@code
     * blocks}, and only its index there is written; the caller clears the list, also after a failure.
     *
     * @return the index after the last byte, or -1 if the event does not fit
     */
    int encode(T event, ByteBuffer out, int at, int limit, List<Block> blocks);

    /** Returns exactly how many bytes {@link #encode} needs, which leaves out the content of blocks. */
    long sizeOf(T event);
}
