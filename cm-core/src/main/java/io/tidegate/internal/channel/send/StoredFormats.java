package io.tidegate.internal.channel.send;

import io.tidegate.internal.store.StoreReader;
import io.tidegate.internal.wire.WireFormat;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Turns the format ids of the records that a reader has in hand into this manager's. It belongs to that reader's thread. */
final class StoredFormats {
    private final StoreReader reader;
    private final WireFormat.Own formats;
    private final Map<Integer, Integer> ids = new HashMap<>();
    private long changesSeen = -1;
    private int lastStored = -1;
    private int lastOwn;

    StoredFormats(StoreReader reader, WireFormat.Own formats) {
        this.reader = reader;
        this.formats = formats;
    }

    int ownId(int stored) throws IOException {
        if (stored != lastStored || changesSeen != reader.formatChanges()) {
            lookUp(stored);
        }
        return lastOwn;
    }

    private void lookUp(int stored) throws IOException {
        if (changesSeen != reader.formatChanges()) {
            changesSeen = reader.formatChanges();
            ids.clear();
        }
        Integer known = ids.get(stored);
        lastOwn = known != null ? known : formats.of(reader.format(stored)).id;
        lastStored = stored;
        ids.put(stored, lastOwn);
    }
}
