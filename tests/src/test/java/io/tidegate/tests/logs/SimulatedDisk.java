package io.tidegate.tests.logs;

import static io.tidegate.tests.support.Rig.PATIENCE;

import io.tidegate.ConnectionManager;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.manager.Manager;
import io.tidegate.internal.store.Disks;
import io.tidegate.internal.store.LogFolder;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A log's folder in memory, which fails as disks do. A crash of the host keeps what was synced; of each later write it keeps,
 * loses or garbles each sector, and of each later change to the folder it keeps or loses the whole. Thread-safe.
 */
final class SimulatedDisk {
    private static final int SECTOR = 512;

    final AtomicLong micros = new AtomicLong(1_000_000);

    private final SplittableRandom random;
    private Map<String, Inode> names = new TreeMap<>();
    private Map<String, Inode> syncedNames = new TreeMap<>();
    private final List<Consumer<Map<String, Inode>>> unsyncedChanges = new ArrayList<>();
    /** The process that may use it. */
    private long life;

    private long stepsLeft = Long.MAX_VALUE;
    private long room = Long.MAX_VALUE;
    private boolean stalled;

    private static final class Inode {
        byte[] now = {};
        int size;
        byte[] synced = {};
    }

    SimulatedDisk(long seed) {
        random = new SplittableRandom(seed);
    }

    /** Opens the manager of a new process, whose every log is this one. */
    synchronized ConnectionManager open(String settings) {
        var folder = new Folder(++life);
        stepsLeft = Long.MAX_VALUE;
        return Manager.open(
                AttrList.parse("jmx=false").merge(AttrList.parse(settings)),
                new Disks(path -> folder, Disks.REAL.threads(), micros::get));
    }

    /** Has the process die before it changes the disk more than so many times. */
    synchronized void dieAfter(long steps) {
        stepsLeft = steps;
    }

    synchronized void leaveRoom(long bytes) {
        room = bytes;
    }

    /** Makes syncs wait, or go on. */
    synchronized void stall(boolean wanted) {
        stalled = wanted;
        notifyAll();
    }

    synchronized void crashHost() {
        life++;
        unsyncedChanges.stream().filter(change -> random.nextBoolean()).forEach(change -> change.accept(syncedNames));
        unsyncedChanges.clear();
        names = new TreeMap<>(syncedNames);
        new HashSet<>(names.values()).stream().forEach(this::tear);
    }

    synchronized List<String> segments() {
        return names.keySet().stream().filter(name -> name.endsWith(".events")).toList();
    }

    synchronized int sizeOf(String name) {
        return names.get(name).size;
    }

    synchronized void flip(String name, int bit) {
        names.get(name).now[bit / 8] ^= (byte) (1 << (bit % 8));
    }

    synchronized void remove(String name) {
        names.remove(name);
    }

    private void tear(Inode file) {
        int common = 0;
        while (common < Math.min(file.size, file.synced.length) && file.now[common] == file.synced[common]) {
            common++;
        }
        int size = random.nextInt(3) == 0
                ? file.size
                : random.nextInt(common, Math.max(file.size, file.synced.length) + 1);
        byte[] left = Arrays.copyOf(file.synced, size);
        int percentKept = List.of(0, 50, 90, 100).get(random.nextInt(4));
        for (int from = common; from < Math.min(size, file.size); from = (from / SECTOR + 1) * SECTOR) {
            int to = Math.min(Math.min(size, file.size), (from / SECTOR + 1) * SECTOR);
            if (random.nextInt(100) < percentKept) {
                System.arraycopy(file.now, from, left, from, to - from);
            } else if (random.nextBoolean()) {
                IntStream.range(from, to).forEach(i -> left[i] = (byte) random.nextInt());
            }
        }
        file.now = left;
        file.size = size;
        file.synced = left.clone();
    }

    private interface Action<R> {
        R run() throws IOException;
    }

    private final class Folder implements LogFolder {
        private final long owner;

        Folder(long owner) {
            this.owner = owner;
        }

        private <R> R look(Action<R> action) throws IOException {
            synchronized (SimulatedDisk.this) {
                if (owner != life || stepsLeft < 0) {
                    throw new IOException("the process is dead");
                }
                return action.run();
            }
        }

        private void change(Action<?> action) throws IOException {
            look(() -> --stepsLeft);
            look(action);
        }

        private void changeNames(Consumer<Map<String, Inode>> change) throws IOException {
            change(() -> {
                change.accept(names);
                return unsyncedChanges.add(change);
            });
        }

        @Override
        public Path path() {
            return Path.of("/simulated");
        }

        @Override
        public Closeable lock() {
            return () -> {};
        }

        @Override
        public List<String> list() throws IOException {
            return look(() -> List.copyOf(names.keySet()));
        }

        @Override
        public File openToRead(String name) throws IOException {
            return new Handle(
                    look(() -> Optional.ofNullable(names.get(name)).orElseThrow(() -> new NoSuchFileException(name))));
        }

        @Override
        public File openToWrite(String name) throws IOException {
            if (!list().contains(name)) {
                var made = new Inode();
                changeNames(all -> all.put(name, made));
            }
            return openToRead(name);
        }

        @Override
        public void rename(String from, String to) throws IOException {
            Inode moved = look(() -> names.get(from));
            changeNames(all -> {
                all.remove(from, moved);
                all.put(to, moved);
            });
        }

        @Override
        public void delete(String name) throws IOException {
            changeNames(all -> all.remove(name));
        }

        @Override
        public void sync() throws IOException {
            change(() -> {
                unsyncedChanges.clear();
                return syncedNames = new TreeMap<>(names);
            });
        }

        private final class Handle implements File {
            private final Inode file;

            Handle(Inode file) {
                this.file = file;
            }

            @Override
            public long size() throws IOException {
                return look(() -> file.size);
            }

            @Override
            public void read(ByteBuffer into, long offset) throws IOException {
                look(() -> offset >= file.size
                        ? into
                        : into.put(file.now, (int) offset, (int) Math.min(into.remaining(), file.size - offset)));
            }

            @Override
            public void write(ByteBuffer from, long offset) throws IOException {
                change(() -> {
                    int bytes = (int) Math.min(from.remaining(), room);
                    room -= bytes;
                    file.size = Math.max(file.size, (int) offset + bytes);
                    file.now = file.size > file.now.length ? Arrays.copyOf(file.now, 2 * file.size) : file.now;
                    if (from.get(file.now, (int) offset, bytes).hasRemaining()) {
                        throw new IOException("No space left on device");
                    }
                    return bytes;
                });
            }

            @Override
            public void truncate(long size) throws IOException {
                change(() -> file.size = (int) Math.min(file.size, size));
            }

            @Override
            public void sync() throws IOException {
                change(() -> {
                    awaitUnstalled();
                    return file.synced = Arrays.copyOf(file.now, file.size);
                });
            }

            @Override
            public void close() {}
        }
    }

    private void awaitUnstalled() throws IOException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        try {
            while (stalled && System.nanoTime() < deadline) {
                wait(100);
            }
        } catch (InterruptedException e) {
            throw new IOException(e);
        }
    }
}
