package io.tidegate.internal.channel.send;

import io.tidegate.internal.format.KeyField;
import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.wire.WireFormat;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the keys of a stream's encoded events. One thread at a time uses it. */
final class EventKeys {
    private static final int FIELDS_KEPT = 64;

    private final WireFormat.Own formats;
    private final String field;
    private final Map<Integer, KeyField> byFormat = new HashMap<>();

    EventKeys(WireFormat.Own formats, String field) {
        this.formats = formats;
        this.field = field;
    }

    Object of(ByteBuffer page, int at, @Nullable LargeEvent large) {
        long word = page.getLong(at);
        List<PooledBlock> parts = large == null ? List.of() : large.parts;
        return EventRecord.decode(fieldOf(EventRecord.format(word)), page, at, at + EventRecord.length(word), parts);
    }

    /** Returns the key in a value alone. */
    Object ofValue(int format, ByteBuffer value, int from, int to) {
        return fieldOf(format).decode(value, from, to, List.of());
    }

    private KeyField fieldOf(int format) {
        if (byFormat.size() >= FIELDS_KEPT) {
            byFormat.clear();
        }
        KeyField known = byFormat.get(format);
        if (known == null) {
            known = new KeyField(formats.get(format).format, field);
            byFormat.put(format, known);
        }
        return known;
    }
}
