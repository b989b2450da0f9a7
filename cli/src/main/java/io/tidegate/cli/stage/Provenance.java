package io.tidegate.cli.stage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Remembers where each stored file came from, so that only a rerun from there replaces it. The record is an extended
 * attribute, a stored format described in {@code docs/internals/stored-formats.md}; what can have none is remembered
 * while the receiver runs. Thread-safe, if callers hold the path's lock.
 */
final class Provenance {
    static final String ATTRIBUTE = "tidegate.1";

    /** The origin of a file on which several sources rely. */
    static final long SEVERAL = 0;

    /** The origin of a file whose source was to be removed. A later file at that path is another one. */
    static final long MOVED = 1;

    private static final int BYTES = 3 * Long.BYTES + Integer.BYTES;

    /** An {@link Origin}, and the size and time that the copy had when it was stored. */
    record Mark(long origin, long size, long seconds, int nanos) {
        static Mark of(long origin, Stat stat) {
            Instant modified = stat.modified().toInstant();
            return new Mark(origin, stat.size(), modified.getEpochSecond(), modified.getNano());
        }

        boolean describes(Stat stat) {
            return equals(of(origin, stat));
        }
    }

    private final Map<Stat.Id, Mark> remembered = new ConcurrentHashMap<>();

    @Nullable
    Mark of(Path path, Stat stat) {
        Mark mark = remembered.get(stat.id());
        if (mark != null || !stat.isFile()) {
            return mark;
        }
        try {
            ByteBuffer value = ByteBuffer.wrap(ExtendedAttributes.read(path, ATTRIBUTE));
            return value.remaining() == BYTES
                    ? new Mark(value.getLong(), value.getLong(), value.getLong(), value.getInt())
                    : null;
        } catch (IOException none) {
            return null;
        }
    }

    void record(Path path, Stat stat, long origin) {
        Mark mark = Mark.of(origin, stat);
        // A file's other names may be outside the receiver's folder.
        if (stat.isFile() && stat.links() <= 1 && store(path, mark)) {
            forget(stat);
        } else {
            remembered.put(stat.id(), mark);
        }
    }

    void forget(Stat stat) {
        remembered.remove(stat.id());
    }

    private static boolean store(Path path, Mark mark) {
        ByteBuffer value = ByteBuffer.allocate(BYTES)
                .putLong(mark.origin())
                .putLong(mark.size())
                .putLong(mark.seconds())
                .putInt(mark.nanos());
        try {
            ExtendedAttributes.write(path, ATTRIBUTE, value.array());
            return true;
        } catch (IOException notHere) {
            return false;
        }
    }
}
