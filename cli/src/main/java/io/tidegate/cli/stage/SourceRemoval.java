package io.tidegate.cli.stage;

import io.tidegate.cli.base.Messages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Removes the files and links that the receiver has. Folders stay. The sender's thread calls it. */
final class SourceRemoval {
    private SourceRemoval() {}

    /** @param isSafe tells whether something is synced at the receiver just as it is found now */
    static void remove(Supplier<Walk> walks, Predicate<Walk.Found> isSafe, Totals totals, Omissions omissions) {
        OpenFiles open = OpenFiles.now();
        // Removing one name of a file changes the times by which its others are known.
        Map<Stat.Id, List<Walk.Found>> linked = new HashMap<>();
        try (Walk walk = walks.get()) {
            for (Walk.Found found = walk.next(); found != null; found = walk.next()) {
                Stat stat = found.stat();
                if (stat == null || stat.isFolder() || !isSafe.test(found)) {
                    continue;
                } else if (open.isWritten(stat)) {
                    omissions.cannotRemove(found.path(), "a process has it open for writing");
                } else if (stat.links() > 1) {
                    linked.computeIfAbsent(stat.id(), id -> new ArrayList<>()).add(found);
                } else {
                    removeNames(List.of(found), totals, omissions);
                }
            }
        }
        linked.values().forEach(names -> removeNames(names, totals, omissions));
    }

    private static void removeNames(List<Walk.Found> names, Totals totals, Omissions omissions) {
        Path path = names.get(0).path();
        try {
            for (Walk.Found name : names) {
                path = name.path();
                if (!Stat.of(path).equals(name.stat())) {
                    throw new IOException("it has changed since it was sent");
                }
            }
            for (Walk.Found name : names) {
                path = name.path();
                Files.delete(path);
                totals.removed++;
            }
        } catch (IOException e) {
            omissions.cannotRemove(path, Messages.reason(e));
        }
    }
}
