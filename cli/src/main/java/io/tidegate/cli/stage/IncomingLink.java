package io.tidegate.cli.stage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tidegate.cli.base.Messages;
import io.tidegate.cli.stage.Wire.Entry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** One symbolic link, which is stored as text and never followed. The transfer's thread makes it for a sync thread. */
final class IncomingLink {
    private final Transfer transfer;
    private final Folder folder;
    private final Entry entry;
    private final Path path;
    private final Path temporary;
    private final Path target;

    IncomingLink(Transfer transfer, Folder folder, Entry entry, Fingerprints fingerprints) {
        this.transfer = transfer;
        this.folder = folder;
        this.entry = entry;
        path = folder.path.resolve(Names.component(entry.name()));
        temporary = folder.path.resolve(
                Partials.name(Partials.key(folder.inode, fingerprints.of(entry.name())), transfer.name()));
        target = Names.path(entry.target());
    }

    /** The folder's sync makes it durable. A file system that has no links refuses this one, and the rest goes on. */
    void store() {
        try {
            Destination.checkNoLinks(folder.path);
            synchronized (transfer.destination().lockOf(entry.name())) {
                place(transfer.destination().provenance);
            }
            if (slashes(target.toString()) != slashes(new String(entry.target(), ISO_8859_1))) {
                transfer.notices().cannot("keep the repeated slashes in the target of", path, "Java merges them");
            }
        } catch (IOException e) {
            transfer.notices().refuse(path, Messages.reason(e));
        }
    }

    private void place(Provenance provenance) throws IOException {
        Stat found = Stat.ifExists(path);
        long origin = transfer.replacements().originOf(entry);
        if (found != null && found.isLink() && Files.readSymbolicLink(path).equals(target)) {
            origin = transfer.replacements().originOfKept(provenance.of(path, found), found, entry);
        } else {
            Files.createSymbolicLink(temporary, target);
            try {
                transfer.replacements().replace(temporary, path, found, entry, false);
            } catch (IOException e) {
                Files.deleteIfExists(temporary);
                throw e;
            }
        }
        Stat stored = transfer.metadata().setTime(path, path, entry.modified());
        provenance.record(path, stored, origin);
        transfer.copies().add(folder, entry, stored);
    }

    private static long slashes(String text) {
        return text.chars().filter(c -> c == '/').count();
    }
}
