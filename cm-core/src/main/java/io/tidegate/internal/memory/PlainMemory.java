package io.tidegate.internal.memory;

import io.tidegate.spi.MemorySupplier;
import io.tidegate.spi.Slab;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * Memory that needs no native code and is not bound by {@code -Xmx}: a mapping of an unlinked temporary file. With no
 * writable folder it falls back on direct buffers, which are so bound. Thread-safe.
 */
final class PlainMemory implements MemorySupplier {
    private static final int ZEROS = 64 << 10;

    /** A place for temporary files, and whether its files live in memory. */
    private record Folder(Path path, boolean inMemory) {
        /** Disks come first: there, a page costs nothing until it is touched. */
        static final List<Folder> ALL = Stream.of(System.getProperty("java.io.tmpdir"), "/var/tmp")
                .map(Path::of)
                .distinct()
                .map(path -> new Folder(path, isInMemory(path)))
                .sorted(Comparator.comparing(Folder::inMemory))
                .toList();

        private static boolean isInMemory(Path path) {
            try {
                return Files.getFileStore(path).type().equals("tmpfs");
            } catch (IOException unknown) {
                return true;
            }
        }
    }

    @Override
    public String name() {
        return "plain";
    }

    @Override
    public int priority() {
        return Integer.MIN_VALUE;
    }

    @Override
    public Slab allocate(int bytes, boolean outgoing) throws IOException {
        StringJoiner reasons = new StringJoiner("; ");
        for (Folder folder : Folder.ALL) {
            try {
                return new Slab(map(folder, bytes));
            } catch (ClosedByInterruptException e) {
                throw e;
            } catch (IOException e) {
                reasons.add("a file in " + folder.path() + " failed with " + e);
            }
        }
        try {
            return new Slab(ByteBuffer.allocateDirect(bytes));
        } catch (OutOfMemoryError e) {
            throw new IOException(reasons.add(e.getMessage()).toString(), e);
        }
    }

    private static ByteBuffer map(Folder folder, int bytes) throws IOException {
        Path path = Files.createTempFile(folder.path(), "tidegate-", ".slab");
        try (FileChannel file = FileChannel.open(
                path, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
            if (!folder.inMemory()) {
                // Private pages are never written back, so the file stays one hole and a full disk is harmless.
                return file.map(FileChannel.MapMode.PRIVATE, 0, bytes);
            }
            // On tmpfs even a private page takes room when touched, and a lack of it would be a bus error.
            ByteBuffer zeros = ByteBuffer.allocate(ZEROS);
            for (int written = 0; written < bytes; ) {
                written += file.write(zeros.clear().limit(Math.min(ZEROS, bytes - written)));
            }
            return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes);
        }
    }
}
