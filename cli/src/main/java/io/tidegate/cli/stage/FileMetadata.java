package io.tidegate.cli.stage;

import io.tidegate.cli.stage.Wire.Entry;
import java.io.IOException;
import java.nio.file.Path;

/** The time, bits, attributes and record of its source that one file should have. Whoever has the file owns it. */
final class FileMetadata {
    /** Owners do not travel, so the set-user-id and set-group-id bits must not either. */
    private static final int KEPT_BITS = 01777;

    private static final int OWNER_WRITE = 0200;

    private final Transfer transfer;
    private final Path path;
    private final Entry entry;

    FileMetadata(Transfer transfer, Path path, Entry entry) {
        this.transfer = transfer;
        this.path = path;
        this.entry = entry;
    }

    /** Brings an identical file that is there up to date. The caller holds its lock. */
    void updateKept(Stat found) throws IOException {
        Provenance.Mark mark = transfer.destination().provenance.of(path, found);
        long origin = transfer.replacements().originOfKept(mark, found, entry);
        boolean current = isOn(found);
        if (current && Provenance.Mark.of(origin, found).equals(mark)) {
            return;
        }
        boolean writable = (found.mode() & OWNER_WRITE) != 0;
        if (found.links() > 1 || (current && writable)) {
            transfer.destination().provenance.record(path, found, origin);
            if (!current) {
                transfer.notices().cannot("update the time and bits of", path, "it has other hard links");
            }
            return;
        }
        if (!writable) {
            // Extended attributes need it.
            transfer.metadata().setBits(path, path, found.permissions() | OWNER_WRITE);
        }
        applyTo(path, origin);
    }

    /** Returns the state that is recorded for {@code file}, which may still have its temporary name. */
    Stat applyTo(Path file, long origin) throws IOException {
        Metadata metadata = transfer.metadata();
        metadata.setAttributes(file, path, entry);
        Stat stat = metadata.setTime(file, path, entry.modified());
        transfer.destination().provenance.record(file, stat, origin);
        metadata.setBits(file, path, entry.mode() & KEPT_BITS);
        return stat;
    }

    /** A file with other names may have some outside the receiver's folder, so it is replaced rather than altered. */
    boolean mayKeep(Stat found) {
        return found.links() <= 1 || isOn(found);
    }

    private boolean isOn(Stat found) {
        return found.permissions() == (entry.mode() & KEPT_BITS)
                && found.modified().toInstant().equals(entry.modified())
                && ExtendedAttributes.areCurrent(path, entry);
    }
}
