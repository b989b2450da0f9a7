package io.tidegate.cli.stage;

import io.tidegate.cli.stage.Wire.Entry;
import io.tidegate.cli.stage.Wire.Kind;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.jspecify.annotations.Nullable;

/** Decides, for one transfer, what may take the place of something that is there. Callers hold the path's lock. */
final class Replacements {
    private static final String ADVICE = "; it is kept, unless you give --overwrite, or --into to keep both";

    private final Provenance provenance;
    private final Notices notices;
    private final boolean overwrite;
    private final boolean removesSource;

    Replacements(Provenance provenance, Notices notices, boolean overwrite, boolean removesSource) {
        this.removesSource = removesSource;
        this.provenance = provenance;
        this.notices = notices;
        this.overwrite = overwrite;
    }

    /** Returns why {@code found} must stay if the entry differs from it, or null if it may go. */
    @Nullable
    String objection(Path path, Stat found, Entry entry) {
        // No folder is ever removed, so that no sender can put a link above a path that is in use.
        if (found.isFolder()) {
            return "a folder has that name";
        }
        if (overwrite) {
            return null;
        }
        String other = "a different " + (found.isLink() ? "symbolic link" : "file");
        Provenance.Mark mark = provenance.of(path, found);
        if (mark != null && mark.origin() == Provenance.MOVED) {
            return other + " has that name, and may be the only copy, as it came with --remove-source" + ADVICE;
        }
        if (mark != null && mark.origin() != entry.origin()) {
            return other + " from another source has that name" + ADVICE;
        }
        if (mark != null) {
            return mark.describes(found) ? null : "the copy was changed at the receiver" + ADVICE;
        }
        if (entry.kind() == Kind.ENTER || !(found.isFile() || found.isLink())) {
            return (found.isLink() ? "a symbolic link, which is not followed," : "a file") + " has that name" + ADVICE;
        }
        boolean newer = found.modified().toInstant().isAfter(entry.modified());
        return other + (newer ? " that is newer" : " with no record of its source") + " has that name" + ADVICE;
    }

    /** Returns whether a file came with {@code --remove-source}, and is untouched since. */
    boolean isMoved(Path path, Stat found) {
        Provenance.Mark mark = provenance.of(path, found);
        return mark != null && mark.origin() == Provenance.MOVED && mark.describes(found);
    }

    /** Renames {@code temporary} over {@code found}, if that is allowed, and otherwise throws the objection. */
    void replace(Path temporary, Path path, @Nullable Stat found, Entry entry, boolean onlyAdds) throws IOException {
        if (found != null && !(onlyAdds && isMoved(path, found))) {
            check(path, found, entry);
        }
        Files.move(temporary, path, StandardCopyOption.ATOMIC_MOVE);
        if (found != null) {
            provenance.forget(found);
        }
        if (found != null && !overwrite) {
            notices.sayOnce("updated", "replaced " + Names.show(path) + ", an earlier copy from the same source");
        }
    }

    /** Removes a file or link to make room for a folder, if that is allowed, and otherwise throws the objection. */
    void remove(Path path, Stat found, Entry folder) throws IOException {
        check(path, found, folder);
        Files.delete(path);
        provenance.forget(found);
    }

    /** Returns the origin to record for something that is there and is identical to the entry. */
    long originOfKept(Provenance.@Nullable Mark mark, Stat found, Entry entry) {
        // The other source may be gone by now, so this one must not update the only copy later.
        boolean shared = !overwrite && mark != null && mark.origin() != entry.origin() && mark.describes(found);
        return shared && mark != null
                ? (mark.origin() == Provenance.MOVED ? Provenance.MOVED : Provenance.SEVERAL)
                : originOf(entry);
    }

    /** Returns the origin to record for a new copy. */
    long originOf(Entry entry) {
        return removesSource ? Provenance.MOVED : entry.origin();
    }

    /** Throws the objection, if there is one. */
    void check(Path path, Stat found, Entry entry) throws FileSystemException {
        String objection = objection(path, found, entry);
        if (objection != null) {
            throw new FileSystemException(path.toString(), null, objection);
        }
    }
}
