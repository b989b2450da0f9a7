package io.tidegate.cli.stage;

import io.tidegate.cli.stage.Wire.Entry;
import io.tidegate.cli.stage.Wire.Kind;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** What the source was like when it was listed, as a digest of eight bytes for each step. One thread owns it. */
final class Snapshot {
    private final LongStream.Builder digests = LongStream.builder();
    private final Fingerprints fingerprints = new Fingerprints();
    private long @Nullable [] listed;

    void add(Walk.Found found) {
        digests.add(digest(found));
    }

    /** Returns whether it was listed just so. Nothing may be added afterwards. */
    boolean has(Walk.Found found) {
        listed = listed != null ? listed : digests.build().sorted().toArray();
        return Arrays.binarySearch(listed, digest(found)) >= 0;
    }

    /** Names what a second walk finds otherwise. */
    void compare(Walk walk, Omissions omissions) {
        var explained = new HashSet<Path>();
        for (Walk.Found found = walk.next(); found != null; found = walk.next()) {
            Path path = found.path();
            Kind kind = found.entry().kind();
            if (kind == Kind.OMITTED) {
                omissions.cannotSend(path, found.problem());
            } else if (!has(found)) {
                if (kind != Kind.LEAVE) {
                    omissions.changed(path, "was made or changed");
                    explained.add(path.getParent());
                } else if (!explained.remove(path)) {
                    omissions.changed(path, "lost or gained entries");
                }
            }
        }
    }

    /** A folder's times are left out, since they also change with what is excluded. */
    long digest(Walk.Found found) {
        Entry entry = found.entry();
        Stat stat = found.stat();
        ByteBuffer state =
                ByteBuffer.allocate(8 * Long.BYTES).putLong(entry.origin()).putLong(entry.size());
        if (stat != null) {
            state.putLong(stat.mode());
        }
        if (stat != null && !stat.isFolder()) {
            state.putLong(stat.inode());
            for (FileTime time : List.of(stat.modified(), stat.changed())) {
                Instant instant = time.toInstant();
                state.putLong(instant.getEpochSecond()).putLong(instant.getNano());
            }
        }
        return fingerprints.of(state.array());
    }
}
