package io.tidegate.cli.stage;

import static io.tidegate.cli.stage.CheckedDeletion.CHANGED;
import static io.tidegate.cli.stage.CheckedDeletion.WRITTEN;

import io.tidegate.cli.base.Messages;
import io.tidegate.cli.nativecalls.ReadLease;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/** Removes the files and links that the receiver has. Folders stay. The sender's thread owns it. */
final class SourceRemoval {

    private final Totals totals;
    private final Omissions omissions;
    private final HiddenWriters hidden;
    private final Set<Long> staying = new HashSet<>();
    private OpenFiles open = OpenFiles.now();

    SourceRemoval(Totals totals, Omissions omissions, HiddenWriters hidden) {
        this.hidden = hidden;
        this.totals = totals;
        this.omissions = omissions;
    }

    /** Returns the origins of what is stored, and is still here. */
    Set<Long> remove(Supplier<Walk> walks, Sender.Outcome outcome, Snapshot sent) {
        // Removing one name of a file changes the times by which its others are known.
        Map<Stat.Id, List<Walk.Found>> linked = new HashMap<>();
        try (Walk walk = walks.get()) {
            for (Walk.Found found = walk.next(); found != null; found = walk.next()) {
                Stat stat = found.stat();
                if (stat == null || stat.isFolder() || !outcome.hasStored(found)) {
                    continue;
                }
                staying.add(found.entry().origin());
                if (!sent.has(found)) {
                    omissions.cannotRemove(found.path(), CHANGED);
                } else if (stat.links() > 1) {
                    linked.computeIfAbsent(stat.id(), id -> new ArrayList<>()).add(found);
                } else {
                    removeNames(List.of(found));
                }
            }
        }
        linked.values().forEach(this::removeNames);
        return staying;
    }

    private void removeNames(List<Walk.Found> names) {
        open = open.refreshed();
        Path path = names.get(0).path();
        Stat sent = Objects.requireNonNull(names.get(0).stat());
        try (ReadLease lease = sent.isFile() ? hidden.lease(path, sent) : null) {
            for (Walk.Found name : names) {
                path = name.path();
                if (!Stat.of(path).equals(name.stat())) {
                    throw new IOException(CHANGED);
                }
            }
            if (open.isWritten(sent) || (lease != null && !lease.isHeld())) {
                throw new IOException(WRITTEN);
            }
            for (Walk.Found name : names) {
                path = name.path();
                CheckedDeletion.delete(path, sent, () -> lease == null || lease.isHeld());
                staying.remove(name.entry().origin());
                totals.removed++;
            }
        } catch (IOException e) {
            omissions.cannotRemove(path, Messages.reason(e));
        }
    }
}
