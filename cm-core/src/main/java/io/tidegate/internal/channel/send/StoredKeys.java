package io.tidegate.internal.channel.send;

import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.store.LogFolder;
import io.tidegate.internal.store.StoreReader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The sequences of the last events of each key in a log on disk. They are found by reading the log, when a subscriber
 * first needs them and from then on as far as each needs, so that opening and writing a log pay nothing for keys. It
 * belongs to the replayer's thread.
 */
final class StoredKeys implements Closeable {
    private static final int STEP_BYTES = 1 << 20;

    private final PublishedStream stream;
    private final EventKeys keys;
    private final LastValues values;
    private final StoreReader reader;
    private final StoredFormats formats;
    private boolean warned;

    StoredKeys(PublishedStream stream, LogFolder folder, long perKey) {
        this.stream = stream;
        keys = new EventKeys(stream.formats, stream.settings.get(Keys.KEY));
        values = new LastValues(perKey);
        reader = new StoreReader(folder, 0);
        formats = new StoredFormats(reader, stream.formats);
    }

    /**
     * Returns the sequences as of an event, in order; or null after one step towards that. If the table is past that event
     * for another subscriber, it leaves out those that a later event has replaced, which the caller is sent anyway.
     */
    long @Nullable [] lastValues(long upTo) throws IOException {
        for (long bytes = 0; reader.hasNext(upTo, false); reader.advance()) {
            if (bytes > STEP_BYTES) {
                return null;
            }
            bytes += addNext();
        }
        if (values.evicted() > 0 && !warned) {
            warned = true;
            stream.change(() -> stream.failures.log(KeyedEvents.tooManyKeys(stream)));
        }
        return values.after(0).stream()
                .mapToLong(LastValues.Value::sequence)
                .filter(sequence -> sequence <= upTo)
                .toArray();
    }

    /** Returns how many last values it had no memory for. */
    long evicted() {
        return values.evicted();
    }

    @Override
    public void close() throws IOException {
        values.clear();
        reader.close();
    }

    private long addNext() throws IOException {
        ByteBuffer page = reader.page();
        int at = reader.at();
        long[] parts = reader.isLarge() ? reader.partLengths() : new long[0];
        long word = page.getLong(at);
        ByteBuffer spilled = ByteBuffer.allocate(
                parts.length > 0 && (EventRecord.flags(word) & EventRecord.SPILLED) != 0 ? (int) parts[0] : 0);
        if (reader.isLarge()) {
            reader.readParts(List.of(spilled));
        }
        int format = formats.ownId(EventRecord.format(word));
        Object key = spilled.capacity() > 0
                ? keys.ofValue(format, spilled.order(ByteOrder.LITTLE_ENDIAN), 0, spilled.capacity())
                : keys.ofValue(format, page, at + EventRecord.valueOffset(page, at), at + EventRecord.length(word));
        values.add(key, reader.sequence());
        return EventRecord.room(word) + LongStream.of(parts).sum();
    }
}
