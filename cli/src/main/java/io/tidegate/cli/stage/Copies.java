package io.tidegate.cli.stage;

import io.tidegate.cli.stage.Wire.Entry;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/**
 * The files and links that one transfer has stored or kept. A transfer may last hours, in which a user or another
 * sender may change them, so they are looked at again before the sender is told that its source may go. Thread-safe.
 */
final class Copies {
    @SuppressWarnings("ArrayRecordComponent") // Copies are never compared.
    private record Copy(Path folder, byte[] name, long origin, long inode, long size, long nanos) {}

    private final Queue<Copy> copies = new ConcurrentLinkedQueue<>();
    private final Map<Long, Copy> intact = new ConcurrentHashMap<>();
    private final Destination destination;

    Copies(Destination destination) {
        this.destination = destination;
    }

    void add(Folder folder, Entry entry, Stat stat) {
        copies.add(new Copy(folder.path, entry.name(), entry.origin(), stat.inode(), stat.size(), nanos(stat)));
    }

    /** Refuses each copy that is no longer as it was left. */
    void check(Notices notices) {
        for (Copy copy; (copy = copies.poll()) != null; ) {
            Path path = copy.folder().resolve(Names.component(copy.name()));
            try {
                synchronized (destination.lockOf(copy.name())) {
                    if (isIntact(copy, path, Stat.of(path))) {
                        intact.put(copy.origin(), copy);
                    } else {
                        notices.refuse(path, "it was changed at the receiver before the transfer ended");
                    }
                }
            } catch (AccessDeniedException closed) {
                // Its folder has been given bits that keep the receiver out.
                intact.put(copy.origin(), copy);
            } catch (IOException e) {
                notices.refuse(path, "it was removed at the receiver before the transfer ended");
            }
        }
    }

    /** Returns the origins of those that {@link #check} has passed. */
    long[] origins() {
        return intact.keySet().stream().mapToLong(Long::longValue).toArray();
    }

    /** Lets a copy's source update it again. */
    void sourceStays(long origin) {
        Copy copy = intact.get(origin);
        if (copy == null) {
            return;
        }
        Path path = copy.folder().resolve(Names.component(copy.name()));
        synchronized (destination.lockOf(copy.name())) {
            try {
                Stat now = Stat.of(path);
                if (now.inode() == copy.inode()
                        && Provenance.Mark.of(Provenance.MOVED, now).equals(destination.provenance.of(path, now))) {
                    destination.provenance.record(path, now, origin);
                }
            } catch (IOException gone) {
                // There is nothing left to protect.
            }
        }
    }

    private boolean isIntact(Copy copy, Path path, Stat now) {
        boolean sameFile = now.inode() == copy.inode();
        if (now.size() != copy.size()) {
            return false;
        } else if (sameFile && nanos(now) == copy.nanos()) {
            return true;
        }
        // Another sender of the same contents gives the copy its own time.
        Provenance.Mark mark = destination.provenance.of(path, now);
        return mark != null
                && mark.describes(now)
                && (mark.origin() == copy.origin() || (sameFile && mark.origin() == Provenance.SEVERAL));
    }

    private static long nanos(Stat stat) {
        return stat.modified().to(TimeUnit.NANOSECONDS);
    }
}
