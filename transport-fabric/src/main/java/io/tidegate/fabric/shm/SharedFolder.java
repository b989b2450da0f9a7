package io.tidegate.fabric.shm;

import io.tidegate.fabric.shm.SharedName.Kind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.UserPrincipal;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** The folder through which processes on one host share memory. Thread-safe, and indifferent to interrupts. */
public final class SharedFolder {
    private static final long MOST_KEPT_FOR_RINGS = 256L << 20;
    private static final long MOST_DROPPED = 1L << 30;
    private static final int MOST_INTERRUPTS = 100;
    private static final int UNMAP_WAIT_MILLIS = 50;
    private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(256 * 1024);
    private static final Set<OpenOption> READING = Set.of(StandardOpenOption.READ, LinkOption.NOFOLLOW_LINKS);
    private static final Set<OpenOption> WRITING =
            Set.of(StandardOpenOption.READ, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);

    private final Path path;
    private final LongSupplier size;
    private final LongSupplier free;
    private volatile boolean swept;

    private interface Mapper {
        MappedByteBuffer map(FileChannel channel) throws IOException;
    }

    /** Touches nothing until it is used. */
    public SharedFolder(Path path) {
        this(path, path.toFile()::getTotalSpace, path.toFile()::getUsableSpace);
    }

    SharedFolder(Path path, LongSupplier size, LongSupplier free) {
        this.path = path.toAbsolutePath().normalize();
        this.size = size;
        this.free = free;
    }

    /** Returns where it is. */
    public Path path() {
        return path;
    }

    /** Checks that files could be made here. */
    public void check() throws IOException {
        if (!FileSystems.getDefault().supportedFileAttributeViews().contains("posix")) {
            throw new IOException("shared memory needs a POSIX system");
        }
        if (!Files.isDirectory(path) || !Files.isWritable(path)) {
            throw new IOException(path + " is not a writable folder; name one in memory with fabric.shm-dir");
        }
    }

    /** Removes the files of processes that were killed. */
    public void sweep() {
        Sweep.run(path);
    }

    /** Makes and maps a file of zeros. Its pages are reserved first, as touching one that does not fit is a crash. */
    public SharedFile create(Kind kind, int bytes) throws IOException {
        check();
        long spare = kind == Kind.SLAB ? keptForRings() : 0;
        // A sweep lists the whole folder, which a growing pool cannot afford for each slab.
        if (kind != Kind.SLAB || !swept || free.getAsLong() < bytes + 2 * spare) {
            Sweep.run(path);
            swept = true;
        }
        reclaim(bytes, bytes + spare);
        requireFree(bytes, bytes + spare, spare);
        SharedName name = SharedName.next(kind);
        Path file = path.resolve(name.toString());
        SharedFile made = null;
        try {
            try {
                OwnFiles.create(path, name);
                made = new SharedFile(name, map(file, WRITING, channel -> fill(channel, bytes)), Files.getOwner(file));
            } catch (IOException e) {
                throw new IOException("could not reserve " + bytes + " bytes in " + path + ": " + e, e);
            }
            // Other processes may have been taking room at the same time.
            requireFree(bytes, spare, spare);
            return made;
        } catch (IOException | RuntimeException e) {
            OwnFiles.remove(path, name);
            if (made != null) {
                DroppedMappings.add(made.memory());
            }
            throw e;
        }
    }

    /** Unlinks a file that {@link #create} made, unless that has been done. Its mappings stay valid. */
    public void remove(SharedFile file) {
        OwnFiles.remove(path, file.name());
    }

    /** Maps a peer's ring for writing, or its slab for reading. It must be a plain file, and not a link to one. */
    public SharedFile open(SharedName name) throws IOException {
        reclaim(0, 0);
        Path file = path.resolve(name.toString());
        PosixFileAttributes attributes =
                Files.readAttributes(file, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        long bytes = attributes.size();
        if (!attributes.isRegularFile() || bytes > Integer.MAX_VALUE) {
            throw new IOException(file + " is not a plain file of a size that can be mapped");
        }
        boolean writes = name.kind() == Kind.RING;
        MapMode mode = writes ? MapMode.READ_WRITE : MapMode.READ_ONLY;
        UserPrincipal user = attributes.owner();
        try {
            return new SharedFile(name, map(file, writes ? WRITING : READING, in -> in.map(mode, 0, bytes)), user);
        } catch (AccessDeniedException e) {
            throw new IOException(file + " belongs to the user " + user.getName(), e);
        }
    }

    private long keptForRings() {
        return Math.min(size.getAsLong() / 4, MOST_KEPT_FOR_RINGS);
    }

    /** Frees dropped mappings if they are many or room is short, which a peer may be the one to suffer from. */
    private void reclaim(long wanted, long needed) {
        boolean tight = free.getAsLong() < wanted + keptForRings();
        if (DroppedMappings.collectIfOver(tight ? 0 : MOST_DROPPED)) {
            // Another thread unmaps what the collector found.
            for (int waited = 0; waited < UNMAP_WAIT_MILLIS && free.getAsLong() < needed; waited++) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
            }
        }
    }

    private void requireFree(int bytes, long needed, long spare) throws IOException {
        long left = free.getAsLong();
        if (left < needed) {
            throw new IOException(path + " has " + left + " bytes free, and " + bytes + " are needed"
                    + (spare > 0 ? " beside the " + spare + " kept for new connections" : "")
                    + "; enlarge it, or name another folder with fabric.shm-dir");
        }
    }

    private static MappedByteBuffer fill(FileChannel channel, int bytes) throws IOException {
        for (long filled = channel.size(); filled < bytes; ) {
            filled += channel.write(ZEROS.slice(0, (int) Math.min(ZEROS.capacity(), bytes - filled)), filled);
        }
        // A read fault maps many pages at once, and in memory it maps them writable; a write fault maps only one.
        return channel.map(MapMode.READ_WRITE, 0, bytes).load();
    }

    /** An interrupt closes a channel, so this opens it again, and leaves the thread interrupted at the end. */
    private static MappedByteBuffer map(Path file, Set<OpenOption> options, Mapper mapper) throws IOException {
        boolean interrupted = false;
        try {
            for (int attempt = 1; ; attempt++) {
                interrupted |= Thread.interrupted();
                try (FileChannel channel = FileChannel.open(file, options)) {
                    return mapper.map(channel);
                } catch (ClosedByInterruptException e) {
                    if (attempt == MOST_INTERRUPTS) {
                        throw e;
                    }
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
