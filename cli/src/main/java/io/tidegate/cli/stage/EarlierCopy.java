package io.tidegate.cli.stage;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;

import io.tidegate.cli.stage.Wire.Entry;
import io.tidegate.cli.stage.Wire.Held;
import io.tidegate.cli.stage.Wire.Need;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What is under an offered file's name at the receiver. It only reads.
 *
 * @param found null if there is nothing that could be kept or copied from
 * @param objection why it must stay, if the sender's differs
 */
record EarlierCopy(@Nullable Stat found, @Nullable String objection, Held held) {
    /** Throws if the file is refused whatever it holds. */
    static EarlierCopy at(Path path, Entry entry, long number, Transfer transfer, Fingerprints fingerprints)
            throws IOException {
        Stat found = Stat.ifExists(path);
        String objection = found == null ? null : transfer.replacements().objection(path, found, entry);
        if (found != null && found.isFile() && Files.isReadable(path)) {
            boolean sameSize = found.size() == entry.size();
            boolean mayKeep = sameSize && (objection != null || new FileMetadata(transfer, path, entry).mayKeep(found));
            boolean mayGrow = objection != null
                    && found.size() < entry.size()
                    && transfer.replacements().isMoved(path, found);
            if (mayKeep
                    && objection == null
                    && transfer.quick()
                    && found.modified().toInstant().equals(entry.modified())) {
                return new EarlierCopy(found, null, Held.of(number, Need.NO_PROOF));
            } else if (mayKeep
                    || mayGrow
                    || (!sameSize && objection == null && found.size() > Fingerprints.fineStride(entry.size()))) {
                try (FileChannel file = FileChannel.open(path, READ, NOFOLLOW_LINKS)) {
                    // Another transfer may have replaced it just now.
                    if (file.size() == found.size()) {
                        long[] prints = fingerprints.fine(file, Math.min(found.size(), entry.size()), entry.size());
                        Need need = objection == null ? Need.DATA : mayGrow ? Need.EXTENSION : Need.COMPARISON;
                        return new EarlierCopy(
                                found, objection, new Held(number, need, prints, found.size(), new long[0], 0));
                    }
                }
            }
        }
        if (objection != null) {
            throw new FileSystemException(path.toString(), null, objection);
        }
        return new EarlierCopy(null, null, Held.of(number, Need.DATA));
    }
}
