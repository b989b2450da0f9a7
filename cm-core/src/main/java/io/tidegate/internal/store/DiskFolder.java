package io.tidegate.internal.store;

import io.tidegate.internal.file.NameLock;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;

/** A log's folder in a file system. */
public record DiskFolder(Path path) implements LogFolder {
    public DiskFolder {
        path = path.toAbsolutePath();
    }

    @Override
    public Closeable lock() throws IOException {
        makeDurably(path);
        return NameLock.take(path.resolve("log"), "publication")::release;
    }

    @Override
    public List<String> list() throws IOException {
        try (Stream<Path> files = Files.list(path)) {
            return files.map(file -> String.valueOf(file.getFileName())).toList();
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    @Override
    public File openToRead(String name) throws IOException {
        return new Channel(FileChannel.open(path.resolve(name), StandardOpenOption.READ));
    }

    @Override
    public File openToWrite(String name) throws IOException {
        return new Channel(FileChannel.open(path.resolve(name), StandardOpenOption.WRITE, StandardOpenOption.CREATE));
    }

    @Override
    public void rename(String from, String to) throws IOException {
        Files.move(path.resolve(from), path.resolve(to), StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void delete(String name) throws IOException {
        Files.deleteIfExists(path.resolve(name));
    }

    @Override
    public void sync() throws IOException {
        sync(path);
    }

    /** A folder is lost in a crash, with all that is in it, unless its parent has been synced. */
    private static void makeDurably(Path folder) throws IOException {
        Path parent = folder.getParent();
        if (parent != null && !Files.isDirectory(folder)) {
            makeDurably(parent);
            Files.createDirectories(folder);
            sync(parent);
        }
    }

    private static void sync(Path folder) throws IOException {
        try (FileChannel entries = FileChannel.open(folder, StandardOpenOption.READ)) {
            entries.force(true);
        }
    }

    private record Channel(FileChannel channel) implements File {
        @Override
        public long size() throws IOException {
            return channel.size();
        }

        @Override
        public void read(ByteBuffer into, long offset) throws IOException {
            long base = offset - into.position();
            int count = 0;
            while (count >= 0 && into.hasRemaining()) {
                count = channel.read(into, base + into.position());
            }
        }

        @Override
        public void write(ByteBuffer from, long offset) throws IOException {
            long base = offset - from.position();
            while (from.hasRemaining()) {
                channel.write(from, base + from.position());
            }
        }

        @Override
        public void truncate(long size) throws IOException {
            channel.truncate(size);
        }

        @Override
        public void sync() throws IOException {
            channel.force(false);
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }
}
